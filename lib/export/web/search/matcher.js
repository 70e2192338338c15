// Matches a regular expression against names in a worker, which can be ended if it takes too long.

const MATCH_SECONDS = 3;

// This runs in the worker. Its first message is the names.
function serveMatches() {
  let candidates = null;
  onmessage = ({data}) => {
    if (!candidates) {
      candidates = data.split('\n');
      return;
    }
    postMessage(null);
    postMessage(Uint8Array.from(candidates, name => data.test(name)));
  };
}

export class Matcher {
  // No name has a line end.
  constructor(candidates) {
    this.candidates = candidates;
    this.worker = this.timer = null;
    this.isBusy = false;
  }

  cancel() {
    clearTimeout(this.timer);
    if (this.isBusy) {
      this.worker.terminate();
      this.worker = null;
    }
    this.isBusy = false;
  }

  startWorker() {
    this.script ??=
        URL.createObjectURL(new Blob([`(${serveMatches})()`], {type: 'text/javascript'}));
    this.worker = new Worker(this.script);
    this.worker.postMessage(this.candidates.join('\n'));
  }

  // Calls `finish` with a flag for each name, or with null and the reason; but not if it is
  // cancelled.
  match(expression, finish) {
    this.cancel();
    if (!this.worker) this.startWorker();
    const worker = this.worker;
    const fail = reason => {
      this.cancel();
      finish(null, reason);
    };
    this.isBusy = true;
    worker.onerror = () => worker === this.worker && fail('The expression could not be run');
    worker.onmessage = ({data}) => {
      if (worker !== this.worker) return;
      // The time runs from when the worker starts on the expression.
      if (!data) {
        this.timer = setTimeout(fail, 1000 * MATCH_SECONDS, 'The expression is too slow');
        return;
      }
      this.isBusy = false;
      this.cancel();
      finish(data);
    };
    worker.postMessage(expression);
  }
}
