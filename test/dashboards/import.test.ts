import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { exportText } from '../../src/dashboards/export';
import { readTable } from '../../src/dashboards/import/read-table';
import { describeFailure } from '../../src/locale/translator';
import { scratchFolder, write } from '../support/scratch';
import { t } from '../support/world';

function load(content, options = {}, name = 'data.csv') {
  const folder = scratchFolder();
  write(folder, { [name]: content });
  const { notes, ...table } = readTable(join(folder, name), options);
  return { table, notes: notes.map(({ key, params }) => t(key, params)).join('\n') };
}

const refuses = (content, message, name) =>
  assert.throws(
    () => load(content, {}, name),
    (error) => assert.match(describeFailure(t, error).message, message) ?? error.code === 'invalid',
  );

const sheet = ({ sep = ',', dates = ['2025-01-03', '2025-01-14'], sums = ['1250.5', '-42'] } = {}) =>
  [
    ['day', 'city', 'sum'],
    [dates[0], 'Zürich', sums[0]],
    [dates[1], 'Łódź', sums[1]],
  ]
    .map((row) => `${row.join(sep)}\n`)
    .join('');

const CLEAN = {
  columns: [
    { name: 'day', type: 'date' },
    { name: 'city', type: 'text' },
    { name: 'sum', type: 'number' },
  ],
  rows: [
    ['2025-01-03', 'Zürich', 1250.5],
    ['2025-01-14', 'Łódź', -42],
  ],
};

describe('importing a file', () => {
  for (const [what, content] of Object.entries({
    'a clean file': sheet(),
    tabs: sheet({ sep: '\t' }),
    'spaces after the commas': sheet({ sep: ', ' }),
    'semicolons and decimal commas': sheet({ sep: ';', sums: ['1.250,50', '-42,00'] }),
    'a sep= line': `sep=|\n${sheet({ sep: '|' })}`,
    'a byte-order mark and CRLF': `\ufeff${sheet().replaceAll('\n', '\r\n')}`,
    'empty rows': `\n${sheet().replaceAll('\n', '\n,,\n\n')}`,
    'an empty first and last column': sheet().replace(/^(.+)$/gm, ',$1,'),
    'a title': `Sales, first quarter\n\n${sheet()}`,
    'a padded title': `Sales;;\n${sheet({ sep: ';' })}`,
    'a total and a note': `${sheet()}Total,,1208.5\n\nSource: the till\n`,
    'a row of units': sheet().replace('\n', '\n,,$\n'),
    'a Markdown fence': `\`\`\`csv\n${sheet()}\`\`\`\n`,
    'accounting figures': sheet({ sums: ['"$1,250.50"', '($42.00)'] }),
    'full-width digits': sheet({ sums: ['１２５０．５', '−42'] }),
    'dotted dates': sheet({ dates: ['03.01.2025', '14.01.2025'] }),
    'day-first dates': sheet({ dates: ['03/01/2025', '14/01/2025'] }),
    'month-first dates': sheet({ dates: ['1/3/25', '1/14/25 12:00 AM'] }),
    'named months': sheet({ dates: ['3-Jan-25', '"January 14, 2025"'] }),
  }))
    it(`reads ${what}`, () => assert.deepEqual(load(content).table, CLEAN));

  it('reads JSON, and the encoding that it is told', () => {
    assert.deepEqual(load(exportText(CLEAN, 'a.json'), {}, 'a.json').table, CLEAN);

    const wide = Buffer.from(`\ufeff${sheet({ sep: '\t' })}`, 'utf16le');
    refuses(wide, /cannot be read as UTF-8/);
    assert.deepEqual(load(wide, { encoding: 'utf-16' }).table, CLEAN);
    assert.deepEqual(load(Buffer.from('a\n\x80 \xfc', 'latin1'), { encoding: 'windows-1252' }).table.rows, [
      ['€ ü'],
    ]);
  });

  it('reads one column of decimal commas', () => {
    assert.deepEqual(load('price\n1,5\n2\n3,25\n').table.rows, [[1.5], [2], [3.25]]);
  });

  it('reads whole percentages', () => {
    assert.deepEqual(load('name,share\na,12%\nb,100%\nc,2.5%\n').table.rows, [
      ['a', 0.12],
      ['b', 1],
      ['c', 0.025],
    ]);
  });

  it('takes no sparse row for a note, and counts the rows that it leaves out', () => {
    assert.equal(load('name,n\n\na,1\n\nb,2\n\nc,\n').table.rows.length, 3);
    assert.equal(load(`name,n\na,1\nb,2\n\n${'c,\n'.repeat(30)}`).table.rows.length, 32);
    assert.deepEqual(load(`${sheet().replaceAll('\n', '\n\n')}Source: the till\n`).table, CLEAN);
    assert.match(load(`${sheet()}\n${'A note\n'.repeat(30)}`).notes, /20 more rows were left out/);
  });

  it('asks about a short year that may come first', () => {
    const content = sheet({ dates: ['25/01/03', '25/01/14'] });
    refuses(content, /“25\/01\/03” may be 2003-01-25 or 2025-01-03/);
    assert.deepEqual(load(content, { dateOrder: 'yearFirst' }).table, CLEAN);
    assert.equal(load(content, { dateOrder: 'dayFirst' }).table.rows[0][0], '2003-01-25');
    assert.deepEqual(load(sheet({ dates: ['03/01/25', '14/01/25'] })).table, CLEAN);
    assert.throws(() => load(sheet({ dates: ['03/01/2025', '04/01/2025'] }), { dateOrder: 'yearFirst' }));
  });

  it('asks about a short date in a single row, unless another column shows the order', () => {
    refuses('day,n\n25/01/14,1\n', /“25\/01\/14” may be 2014-01-25 or 2025-01-14/);
    assert.equal(load('day,n\n25/01/14,1\n', { dateOrder: 'yearFirst' }).table.rows[0][0], '2025-01-14');
    assert.equal(load('day,n\n99/12/31,1\n', { dateOrder: 'yearFirst' }).table.rows[0][0], '1999-12-31');
    assert.deepEqual(load('a,b\n25/01/14,31/12/2014\n').table.rows, [['2014-01-25', '2014-12-31']]);
    assert.deepEqual(load('day\n25/01/25\n').table.rows, [['2025-01-25']]);
  });

  it('takes no hour that contradicts its half of the day', () => {
    const read = (time) => load(`at\n2025-01-03 ${time}\n`).table.rows[0][0].slice(10);
    assert.deepEqual(['13:00 AM', '25:00 PM', '24:00', '13:00 PM', '12:30 AM', '12:30 PM'].map(read), [
      ...[' 13:00 AM', ' 25:00 PM', ' 24:00'],
      ...['T13:00:00', 'T00:30:00', 'T12:30:00'],
    ]);
  });

  it('never takes a wide title above a table of text for its header in silence', () => {
    const table = 'name,city\nAnn,Bern\nBob,Łódź\n';
    for (const title of ['Staff, by city\n', 'Staff,Staff\n', 'Staff,Spring\n\n'])
      refuses(title + table, /Either row 1 or row [23]/);
    assert.match(
      load(`Staff,Spring\n${table}`).notes,
      /row 1 \(“Staff, Spring”\) was taken for the columns’ names/,
    );
    assert.deepEqual(load(`Staff,Spring\n${table}`, { headerRow: 2 }).table, load(table).table);
    assert.equal(load(sheet()).notes, '');
  });

  it('names what is ambiguous, and takes the answer', () => {
    const dates = sheet({ dates: ['03/01/2025', '04/01/2025'] });
    refuses(dates, /Row 2, column “day”: “03\/01\/2025” may be 2025-01-03 or 2025-03-01/);
    assert.equal(load(dates, { dateOrder: 'monthFirst' }).table.rows[0][0], '2025-03-01');

    refuses('a;b\nx;1.250\n', /“1.250” may be 1.25 or 1250/);
    assert.equal(load('a;b\nx;1.250\n', { decimal: 'comma' }).table.rows[0][1], 1250);
    assert.deepEqual(load('a;b\n0,5;1.250\n').table.rows, [[0.5, 1250]]);

    refuses(`Who,Where,What\n${sheet()}`, /Either row 1 or row 2/);
    assert.deepEqual(load(`Who,Where,What\n${sheet()}`, { headerRow: 2 }).table, CLEAN);
  });

  it('names what is wrong', () => {
    refuses('2025-01-03,5\n2025-01-04,6\n', /Row 1 looks like data/);
    refuses(`${sheet()}2025-01-15,Bern,1,5\n`, /Row 4 has 4 cells/);
    refuses(`${sheet()}2025-01-15,"Bern,1\n`, /Row 4 has a quotation mark/);
    refuses('\n', /no table/);
    refuses('a,b\nx,y\0\n', /Row 2, column “b”.*NUL/);
    refuses('[{"a":"x\\u0000"}]', /NUL/, 'a.json');
    refuses(Buffer.from(sheet().slice(0, 13), 'utf16le'), /cannot be read as UTF-8/);
    refuses('PK', /Save the sheet as/, 'a.xlsx');
    refuses('[1]', /array of objects/, 'a.json');
    refuses('[{"id":12345678901234567890}]', /more digits/, 'a.json');
    refuses(`a\n${'x'.repeat(10_001)}`, /10,000 characters/);
    refuses(`a\n${'x\n'.repeat(210_000)}`, /200,000 rows/);
  });

  it('keeps as text what a number would change, and says what it did', () => {
    const row = [
      '01234',
      '+4915112345678',
      '12345678901234567890',
      '1.2.10',
      '192.168.100.101',
      '0001-01-01',
    ];
    assert.deepEqual(load(`a,b,c,d,e,f\n${row}\n`).table.rows, [row]);
    assert.match(
      load(`${sheet()}2025-01-15,Bern,about 5\n`).notes,
      /“sum” was kept as text.*“about 5” in row 4/,
    );
    assert.match(load(`Sales\n${sheet()}Total,,1\n`).notes, /Row 1 was left out.*\nRow 5 was left out/);
    assert.match(load(sheet({ sums: ['$5', '€5'] })).notes, /more than one currency/);
    assert.match(load('created_at,n\n45660.5,1\n').notes, /spreadsheet’s dates/);
    assert.match(load('day,n\n45660,1\n').notes, /spreadsheet’s dates/);
  });
});

describe('exporting', () => {
  it('never lets text become a formula, and leaves numbers alone', () => {
    const table = {
      columns: [
        { name: '=name', type: 'text' },
        { name: 'n', type: 'number' },
      ],
      rows: ['=1+1', '@a\nb', ' +x', '-y', 'a;=1'].map((text) => [text, -1]),
    };
    assert.equal(
      exportText(table, 'a.csv'),
      `\ufeff"'=name",n\r\n"'=1+1",-1\r\n"'@a\nb",-1\r\n"' +x",-1\r\n"'-y",-1\r\n"a;=1",-1\r\n`,
    );
  });

  it('gives a file that imports as the same rows', () => {
    const text = fc
      .string({ unit: fc.constantFrom(...'=\'",;\t\n @é'), maxLength: 5 })
      .map((start) => `${start}x`);
    const row = fc.tuple(
      text,
      fc.integer().map((n) => n / 4),
      fc.boolean(),
    );
    const columns = ['text', 'number', 'boolean'].map((type) => ({ name: type, type }));
    fc.assert(
      fc.property(
        fc.array(row, { minLength: 1, maxLength: 6 }),
        fc.constantFrom('a.csv', 'a.tsv', 'a.json'),
        (rows, name) =>
          assert.deepEqual(load(exportText({ columns, rows }, name), {}, name).table, { columns, rows }),
      ),
      { seed: 7, numRuns: 200 },
    );
  });
});
