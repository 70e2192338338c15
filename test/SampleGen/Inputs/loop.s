# A program whose addresses the tests know. It is linked with its code at 0x401000.
.type main, @function
.type step, @function
.globl main
main:
  nop        # 0
  call step  # 1
  dec %edi   # 6
  jnz main   # 8
  ret        # a
.size main, . - main
.p2align 4
step:
  push %rbp       # 10
  mov %rsp, %rbp  # 11
  nop             # 14
  nop             # 15
  pop %rbp        # 16
  ret             # 17
.size step, . - step
