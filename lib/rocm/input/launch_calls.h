// The two calls that take their grid in work-items. All other launches count workgroups.
#ifndef PROFKIT_LIB_ROCM_INPUT_LAUNCH_CALLS_H
#define PROFKIT_LIB_ROCM_INPUT_LAUNCH_CALLS_H

#define PK_ROC_EXT_LAUNCH "hipExtModuleLaunchKernel"
#define PK_ROC_HCC_LAUNCH "hipHccModuleLaunchKernel"

#endif
