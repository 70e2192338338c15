// Keeps a function's last result, and calls it again only when it gets other arguments. A caller
// may pass further ones than the function takes: whatever else its result depends on.
export function memoizeLast(work) {
  let last = null, result;
  return (...values) => {
    if (!last || values.some((value, i) => value !== last[i])) {
      result = work(...values);
      last = values;
    }
    return result;
  };
}
