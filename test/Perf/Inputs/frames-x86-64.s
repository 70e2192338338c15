# Functions with each kind of frame. Each has set it up by its eighth byte.
.macro function name
  .globl \name
  .type \name, @function
  .size \name, 32
  .p2align 5
\name:
  .cfi_startproc
.endm

.macro body
  .fill 16, 1, 0x90
  .cfi_endproc
.endm

.ifdef DEBUG_FRAME
  .cfi_sections .debug_frame
.endif

function _start
  .cfi_undefined %rip
body

function main
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
body

function work
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  push %rax
  .cfi_def_cfa_offset 24
body

function leaf
body

# As the C library's: the stack holds the interrupted rsp and rip.
function restore
  .cfi_signal_frame
  .cfi_escape 0x0f, 3, 0x77, 0, 0x06
  .cfi_escape 0x10, 7, 2, 0x77, 0
  .cfi_escape 0x10, 16, 2, 0x77, 8
body

# As in a PLT: the frame is a word longer from the eleventh byte of each sixteen on.
function stub
  .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22
body

  .p2align 5
  .type bare, @function
  .size bare, 32
bare:
  .fill 32, 1, 0x90
