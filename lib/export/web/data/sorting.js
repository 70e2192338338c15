// The indices of the keys, the greatest key first and equal ones in their order. Sorting numbers
// without a comparison function and then looking them up is many times as fast as sorting with one.
export function descendingOrder(keys) {
  const count = keys.length, order = new Int32Array(count);
  if (count < 2) return order;
  const sorted = keys.slice().sort(), taken = new Int32Array(count + 1);
  for (let i = 0; i < count; i++) {
    let end = 0;  // of the keys that are not greater
    for (let high = count; end < high;) {
      const middle = (end + high) >> 1;
      if (sorted[middle] <= keys[i])
        end = middle + 1;
      else
        high = middle;
    }
    order[count - end + taken[end]++] = i;
  }
  return order;
}

// The ids, by a key that is worked out once for each.
export function sortDescending(ids, keyOf) {
  const keys = new Float64Array(ids.length);
  for (let i = 0; i < ids.length; i++) keys[i] = keyOf(ids[i]);
  const order = descendingOrder(keys);
  for (let i = 0; i < order.length; i++) order[i] = ids[order[i]];
  return order;
}
