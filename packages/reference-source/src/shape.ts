type FieldType = "string" | "number";

/** A record's `parse`: it checks the types of the required fields, so that reading needs no schema library. */
export function withFields<T>(fields: { [Name in keyof T]?: FieldType }): (value: unknown) => T {
  return (value) => {
    for (const [name, type] of Object.entries(fields)) {
      if (typeof (value as Record<string, unknown>)[name] !== type) throw new Error(`${name} is not a ${type}.`);
    }
    return value as T;
  };
}
