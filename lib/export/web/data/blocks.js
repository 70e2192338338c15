// The data that lib/export/html writes: a description in JSON, and blocks of numbers.
//
// The description holds `events`, the sorted `names`, `files` and `modules`, and `sides`: one
// profile, or the old and the new. It may hold `comparison` and `source`.
//
// The blocks hold records, with the old side's before the new one's:
//   functions-0     module, file, first line
//   locations-0     function, file, line, whether it is inlined; numbered from 1
//   tree-0          levels to climb, a count, and as many locations, each the callee of the one
//                   before; in preorder, with a root at location 0 for each thread
//   selves-EVENT    nodes to skip, the self cost of the next one
//   calls-0         the same for calls, if they were counted
//   arcs-0          caller's location or 0, callee, calls; of calls recorded outside stacks
//   arc-totals-EVENT  the total of each arc

export const description = JSON.parse(document.getElementById('description').textContent);

const LAST_DIGITS = 63, OTHER_DIGITS = 95;

export class Block {
  constructor(id) {
    this.digits = new TextEncoder().encode(document.getElementById(id).textContent);
    this.at = 0;
  }

  get hasMore() {
    return this.at < this.digits.length;
  }

  next() {
    const {digits} = this;
    let number = 0, digit = digits[this.at++];
    for (; digit >= OTHER_DIGITS; digit = digits[this.at++])
      number = (number + (digit - OTHER_DIGITS)) * 32;
    return number + (digit - LAST_DIGITS);
  }
}

export function readNumbers(id, ArrayType) {
  const block = new Block(id), numbers = new ArrayType(block.digits.length);
  let count = 0;
  while (block.hasMore) numbers[count++] = block.next();
  return numbers.subarray(0, count);
}

// Half the memory is enough where all values together fit 32 bits, as counts of samples do.
export function readValues(id, count, ArrayType = Uint32Array) {
  const block = new Block(id), values = new ArrayType(count);
  let sum = 0;
  for (let node = 0; block.hasMore; node++) {
    node += block.next();
    sum += values[node] = block.next();
    if (sum >= 2 ** 32 && ArrayType === Uint32Array) return readValues(id, count, Float64Array);
  }
  return values;
}
