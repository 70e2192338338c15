// Functions with each kind of frame. Each has set it up by its sixteenth byte.
.macro function name
  .globl \name
  .type \name, %function
  .size \name, 32
  .p2align 5
\name:
  .cfi_startproc
.endm

.macro body
  .rept 5
  nop
  .endr
  .cfi_endproc
.endm

.ifdef DEBUG_FRAME
  .cfi_sections .debug_frame
.endif

function _start
  .cfi_undefined x30
body

function main
  stp x29, x30, [sp, -16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
body

function signs
  paciasp
  .cfi_negate_ra_state
  stp x29, x30, [sp, -32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
body

function leaf
body
