export function messageOf(error: unknown): string {
  // The WebSocket library rejects with an event, which has a message but is no Error.
  return (error as { message?: string } | undefined)?.message || String(error);
}
