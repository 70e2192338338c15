
// What a query matches: a name that contains it, as text or as a regular expression, in any case.

function compileQuery(query) {
  const text = query.toLowerCase();
  const hasText = name => name.toLowerCase().includes(text);
  try {
    const pattern = new RegExp(query, 'i');
    return name => hasText(name) || pattern.test(name);
  } catch {
    return hasText;  // such as "operator(", which is still worth finding
  }
}

class Search {
  constructor(query) {
    this.isActive = query !== '';
    this.names = this.isActive ? profile.names.map(compileQuery(query)) : [];
    this.countsBefore = new Int32Array(profile.frameCount + 1);  // of frames that match
    this.total = 0;  // a match inside another counts once
    for (let frame = 0, counted = 0; this.isActive && frame < profile.frameCount; frame++) {
      const isMatch = this.hasFrame(frame);
      this.countsBefore[frame + 1] = this.countsBefore[frame] + isMatch;
      if (isMatch && frame >= counted) {
        this.total += profile.now.totals[frame];
        counted = profile.ends[frame];
      }
    }
  }

  hasFrame(frame) {
    return frame > 0 && this.names[profile.frameNames[frame]] === true;
  }

  hasFrameIn(first, end) {
    return this.countsBefore[end] > this.countsBefore[first];
  }

  // Goes round the end; undefined if no frame that has a width matches.
  frameAfter(start) {
    for (let step = 1; step <= profile.frameCount; step++) {
      const frame = (start + step) % profile.frameCount;
      if (this.hasFrame(frame) && profile.widths[frame]) return frame;
    }
    return undefined;
  }

  summary() {
    if (!this.isActive) return '';
    const count = formatCountOf(this.names.filter(Boolean).length, 'function');
    return `${count}, ${formatShare(this.total, profile.now.total)} of the total`;
  }
}
