## A program of seven one-byte instructions, with its pseudo probes spelled out.
.macro function name, size
  .globl \name
  .type \name, @function
  .size \name, \size
  \name: .fill \size, 1, 0x90
.endm
function work, 5
function idle, 1
function work.cold, 1

## A GUID is the first half of a name's MD5.
WORK = 0x7fbca965872ce967
WORK_COLD = 0x65a49d094d2f6b3d
STEP = 0x1303e9349dca6427
IDLE = 0xfc272cec3a992fec

.section .pseudo_probe_desc
.quad WORK, 11; .byte 4; .ascii "work"
.quad IDLE, 33; .byte 4; .ascii "idle"
.ifndef NAMELESS
.quad STEP, 22; .byte 4; .ascii "step"
.endif

.section .pseudo_probe
.quad WORK; .byte 5, 1
  .byte 1, 0x80, 0
  .byte 2, 0x80, 1
  .byte 2, 0x80, 1
  .byte 3, 0xc0, 1, 5
  .byte 4, 0x80, 1
  .byte 5; .quad STEP; .byte 2, 0
    .byte 1, 0x80; .sleb128 -2
    .byte 2, 0x80, 1
.quad IDLE; .byte 1, 0
  .byte 1, 0x80, 0
.quad WORK; .byte 2, 0
  .byte 0, 0x20; .quad WORK_COLD
.ifndef CUT
  .byte 6, 0x80, 0
.endif
