import Database from "better-sqlite3";

export type Connection = Database.Database;

export function connect(source: string | Buffer, options: Database.Options): Connection {
  // Naming the addon spares better-sqlite3 its search, and lets its JavaScript be bundled.
  const nativeBinding = require.resolve("better-sqlite3/build/Release/better_sqlite3.node");
  return new Database(source, { ...options, nativeBinding });
}
