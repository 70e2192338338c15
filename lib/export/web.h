// The files of web/, which the build embeds.
#ifndef PROFKIT_LIB_EXPORT_WEB_H
#define PROFKIT_LIB_EXPORT_WEB_H

#include "profkit/support/base/str.h"

extern const struct pk_str pk_web_page, pk_web_style, pk_web_script, pk_web_svg_script;

#endif
