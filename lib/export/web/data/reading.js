// The data that lib/export/html writes: a description in JSON, and blocks of numbers.
//
// The description holds `events`, the sorted `names`, `files` and `modules`, and `sides`: one
// profile, or the old and the new. It may hold `comparison` and `source`.
//
// The blocks hold records, with the old side's before the new one's:
//   functions-0     module, file, first line
//   locations-0     function, file, line, whether it is inlined; numbered from 1
//   tree-0          location, levels to climb first; in preorder, with a root for each thread
//   selves-EVENT    the self cost of each node
//   calls-0         the calls of each node, if they were counted
//   arcs-0          caller's location or 0, callee, calls; of calls recorded outside stacks
//   arc-totals-EVENT  the total of each arc

export const description = JSON.parse(document.getElementById('description').textContent);

const LAST_DIGITS = 63, OTHER_DIGITS = 95;

// Null if there is no such block. A count, where it is known, saves memory.
export function readNumbers(id, ArrayType, count) {
  const block = document.getElementById(id);
  if (!block) return null;
  const digits = new TextEncoder().encode(block.textContent);
  const numbers = new ArrayType(count ?? digits.length);
  return numbers.subarray(0, decode(digits, numbers));
}

function decode(digits, numbers) {
  let count = 0;
  for (let i = 0; i < digits.length;) {
    let number = 0, digit = digits[i++];
    for (; digit >= OTHER_DIGITS; digit = digits[i++])
      number = (number + (digit - OTHER_DIGITS)) * 32;
    numbers[count++] = number + (digit - LAST_DIGITS);
  }
  return count;
}
