// The scales are Cynthia Brewer's OrRd and PiYG, interpolated in hue, saturation and value.
#include "colors.h"

#include <math.h>

struct hsv {
  double hue, saturation, value; // the hue is in degrees
};

static struct hsv to_hsv(uint32_t color) {
  double channels[] = {(color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0};
  int largest = 0;
  for (int i = 1; i < 3; i++)
    largest = channels[i] > channels[largest] ? i : largest;
  double value = channels[largest];
  double chroma = value - fmin(channels[0], fmin(channels[1], channels[2]));
  double tilt = channels[(largest + 1) % 3] - channels[(largest + 2) % 3];
  double sector = (chroma == 0 ? 0 : tilt / chroma) + 2.0 * largest;
  return (struct hsv){(sector < 0 ? sector + 6 : sector) * 60, chroma / value, value};
}

static void put_hsv(struct pk_buffer *out, struct hsv color) {
  enum { LOW, MIDDLE, HIGH };
  static const char levels_by_sector[6][3] = {
      {HIGH, MIDDLE, LOW}, {MIDDLE, HIGH, LOW}, {LOW, HIGH, MIDDLE},
      {LOW, MIDDLE, HIGH}, {MIDDLE, LOW, HIGH}, {HIGH, LOW, MIDDLE},
  };
  double chroma = color.value * color.saturation, sector = color.hue / 60;
  double low = color.value - chroma;
  const double levels[] = {low, chroma * (1 - fabs(fmod(sector, 2) - 1)) + low, chroma + low};
  pk_put_char(out, '#');
  for (size_t channel = 0; channel < 3; channel++)
    pk_put_format(
        out, "%02X",
        (unsigned)(255 * levels[(size_t)levels_by_sector[(size_t)sector % 6][channel]] + 0.5));
}

static double between(double from, double to, double part) { return from + part * (to - from); }

static void put_on_scale(struct pk_buffer *out, const uint32_t *scale, size_t count, double offset,
                         double length) {
  double step = length / (double)(count - 1);
  size_t index = (size_t)floor(offset / step);
  double part = (offset - (double)index * step) / step;
  struct hsv from = to_hsv(scale[index]), to = to_hsv(scale[PK_MIN(index + 1, count - 1)]);
  // The hue takes the shorter way round.
  if (fabs(to.hue - from.hue) > 180)
    *(to.hue > from.hue ? &from.hue : &to.hue) += 360;
  put_hsv(out, (struct hsv){fmod(between(from.hue, to.hue, part), 360),
                            between(from.saturation, to.saturation, part),
                            between(from.value, to.value, part)});
}

void pk_xray_put_heat_color(struct pk_buffer *out, double heat) {
  static const uint32_t scale[] = {0xFFF7EC, 0xFEE8C8, 0xFDD49E, 0xFDBB84, 0xFC8D59,
                                   0xEF6548, 0xD7301F, 0xB30000, 0x7F0000};
  put_on_scale(out, scale, PK_COUNT(scale), heat, 1);
}

void pk_xray_put_change_color(struct pk_buffer *out, double change) {
  static const uint32_t scale[] = {0x8E0152, 0xC51B7D, 0xDE77AE, 0xF1B6DA, 0xFDE0EF, 0xF7F7F7,
                                   0xE6F5D0, 0xB8E186, 0x7FBC41, 0x4D9221, 0x276419};
  put_on_scale(out, scale, PK_COUNT(scale), change + 1, 2);
}
