// Check dashboards against JSON Schemas derived from Grafana's TypeScript types, and their
// units against Grafana's list. Prints {"NAME": [problem, ...]} for each file NAME.json.
const fs = require('node:fs');
const path = require('node:path');
const Ajv = require('ajv');
const { createGenerator } = require('ts-json-schema-generator');

// The package's index needs a browser; this part of it needs only a language.
globalThis.navigator ??= { languages: ['en'] };
const DATA = './node_modules/@grafana/data/dist/cjs';
const { getValueFormats } = require(`${DATA}/valueFormats/valueFormats.cjs`);

const TYPES = path.join(__dirname, 'node_modules/@grafana/schema/dist/types/raw');
const DASHBOARD = `${TYPES}/dashboard/x/types.gen.d.ts`;
const UNITS = new Set(getValueFormats().flatMap((group) => group.submenu).map((u) => u.value));
const validators = new Map();

function misfits(value, file, type) {
  const key = `${file} ${type}`;
  if (!validators.has(key)) {
    const options = { path: file, type, skipTypeCheck: true, jsDoc: 'none' };
    const schema = createGenerator({ ...options, additionalProperties: false }).createSchema(type);
    validators.set(key, new Ajv({ strict: false, allErrors: true }).compile(schema));
  }
  const validate = validators.get(key);
  const describe = (e) => `${type}${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`;
  return validate(value) ? [] : validate.errors.map(describe);
}

function unknownUnits({ defaults, overrides }) {
  const properties = overrides.flatMap((override) => override.properties);
  return [defaults.unit, ...properties.filter(({ id }) => id === 'unit').map(({ value }) => value)]
    .filter((unit) => unit && !UNITS.has(unit) && !unit.startsWith('suffix:'))
    .map((unit) => `unknown unit ${unit}`);
}

function panelProblems(panel) {
  const file = `${TYPES}/composable/${panel.type.replace('-', '')}/panelcfg/x/types.gen.d.ts`;
  if (!fs.existsSync(file)) {
    return [`unknown type ${panel.type}`];
  }
  const { custom, thresholds } = panel.fieldConfig.defaults;

  // Grafana writes the first step's minus infinity as null, which the derived schema refuses.
  if (thresholds) {
    thresholds.steps[0].value ??= 0;
  }
  return [
    ...misfits(panel, DASHBOARD, 'Panel'),
    ...misfits(panel.options, file, 'Options'),
    ...(custom ? misfits(custom, file, 'FieldConfig') : []),
    ...unknownUnits(panel.fieldConfig),
  ];
}

function problems(file) {
  const dashboard = JSON.parse(fs.readFileSync(file, 'utf8'));
  const rows = dashboard.panels.filter(({ type }) => type === 'row');
  const panels = [
    ...dashboard.panels.filter(({ type }) => type !== 'row'),
    ...rows.flatMap((row) => row.panels),
  ];

  // The rest of an annotation belongs to its data source, and is not in these types.
  const list = dashboard.annotations.list.map(({ expr, step, titleFormat, tagKeys, ...own }) => own);
  return [
    ...misfits({ ...dashboard, panels: [], annotations: { list } }, DASHBOARD, 'Dashboard'),
    ...rows.flatMap((row) => misfits({ ...row, panels: [] }, DASHBOARD, 'RowPanel')),
    ...panels.flatMap((panel) => panelProblems(panel).map((p) => `${panel.title}: ${p}`)),
  ];
}

const files = process.argv.slice(2);
const report = files.map((file) => [path.basename(file, '.json'), problems(file)]);
console.log(JSON.stringify(Object.fromEntries(report), null, 2));
