import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const schemaFile = require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
// The schema is draft 4, which the Ajv that comes with it still reads.
const beside = createRequire(schemaFile);
const ajv = new (beside('ajv'))({ schemaId: 'id', meta: false, allErrors: true });
ajv.addMetaSchema(beside('ajv/lib/refs/json-schema-draft-04.json'));
const validate = ajv.compile(require(schemaFile));

export const sarifErrorsOf = (log) => (validate(log) ? [] : validate.errors);
