// These entry points share their registries, so the build keeps them together in one file.
import "@hyperjump/json-schema/draft-04";
import "@hyperjump/json-schema/draft-06";
import "@hyperjump/json-schema/draft-07";
import "@hyperjump/json-schema/draft-2019-09";

export { RetrievalError, removeUriSchemePlugin, value as schemaValue } from "@hyperjump/browser";
export { append as appendToPointer, get as valueAt } from "@hyperjump/json-pointer";
export { registerSchema, setShouldValidateSchema, unregisterSchema } from "@hyperjump/json-schema/draft-2020-12";
export {
  addKeyword,
  compile,
  defineVocabulary,
  getKeyword,
  getSchema,
  interpret,
  loadDialect,
} from "@hyperjump/json-schema/experimental";
export { fromJs, value as instanceValue } from "@hyperjump/json-schema/instance/experimental";
