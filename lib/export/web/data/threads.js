// The choices of threads. Each has a key for the address, a label, and the roots of its threads.
import {comparison, firstNewNode, nodes, sides} from './profile.js';

export const ALL_THREADS = {
  key: '',
  label: 'All threads',
  roots: nodes.roots
};

// Ids differ from run to run, so a comparison goes by names.
function labelsOf(thread, hasSeveralProcesses) {
  if (comparison) return [thread.name || thread.processName || 'Without a name'];
  const withId = (name, id) => name && id && !name.includes(id) ? `${name} (${id})` : name;
  const process = withId(thread.processName, thread.process) || `Process ${thread.process ?? '?'}`;
  const own = thread.id ? withId(thread.name, thread.id) || `Thread ${thread.id}` : thread.name;
  const label = own || 'No thread';
  return hasSeveralProcesses ? [`${process}: all threads`, `${process}: ${label}`] : [label];
}

function listChoices() {
  const threads = sides.flatMap(side => side.threads);
  const processOf = thread => `${thread.process} ${thread.processName}`;
  const threadCounts = new Map();  // by process
  for (const process of threads.map(processOf))
    threadCounts.set(process, (threadCounts.get(process) ?? 0) + 1);
  // Processes of different hosts may share an id. Their threads' ids then repeat too.
  const hasSeveralProcesses = new Set(threads.map(t => t.process ?? t.processName)).size > 1 ||
      new Set(threads.map(t => t.id)).size < threadCounts.size;
  const choices = new Map();
  threads.forEach((thread, i) => {
    const labels = labelsOf(thread, hasSeveralProcesses);
    for (const label of threadCounts.get(processOf(thread)) > 1 ? labels : labels.slice(-1)) {
      if (!choices.has(label)) choices.set(label, {key: label, label, roots: []});
      choices.get(label).roots.push(nodes.roots[i]);
    }
  });
  const isOnAllSides = ({roots}) =>
      !comparison || (roots[0] < firstNewNode && roots.at(-1) >= firstNewNode);
  return choices.size > 1 ? [...choices.values()].filter(isOnAllSides) : [];
}

export const threadChoices = listChoices();
