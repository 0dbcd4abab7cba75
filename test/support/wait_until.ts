/** Resolves with the condition's first truthy value. For conditions that have no event to wait on. */
export async function waitUntil(condition, timeout = 30_000) {
  const deadline = performance.now() + timeout;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (performance.now() > deadline) throw new Error(`Timed out waiting for: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
}
