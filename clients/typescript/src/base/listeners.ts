export type Unsubscribe = () => void;

/** Those who want to hear of one thing. */
export class Listeners<Arguments extends unknown[]> {
  private readonly listeners = new Set<(...values: Arguments) => void>();

  get isEmpty(): boolean {
    return this.listeners.size === 0;
  }

  add(listener: (...values: Arguments) => void): Unsubscribe {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** What a listener throws is thrown again later, where it cannot leave the client half done. */
  call(...values: Arguments): void {
    for (const listener of this.listeners) {
      try {
        listener(...values);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
