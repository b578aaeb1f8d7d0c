// Redrawing as the user types.

/** Calls `work` now, or once more when the call under way has ended. The service so gets one request at a time. */
export function oneAtATime(work) {
  let running = false;
  let again = false;
  return async function run() {
    again = running;
    if (running) return;
    running = true;
    await work();
    running = false;
    if (again) await run();
  };
}
