/** Made by its first use. A failure is not kept, so the next use tries again. */
export class Lazy<T> {
  readonly #make: () => Promise<T>;
  #made: Promise<T> | undefined;

  constructor(make: () => Promise<T>) {
    this.#make = make;
  }

  get(): Promise<T> {
    this.#made ??= this.#make().catch((error: unknown) => {
      this.#made = undefined;
      throw error;
    });
    return this.#made;
  }

  /** Calls `use` only if the value was asked for and could be made. */
  async ifMade(use: (value: T) => unknown): Promise<void> {
    await this.#made?.then(use, () => {});
  }
}
