// Sending a file, saying how it was read, and correcting that.

import { go } from "../address.js";
import { path, post } from "../api.js";
import { h } from "../dom.js";
import { choiceField, mistake, numberField, readAll, textField } from "../parts/fields.js";
import { form } from "../parts/problems.js";
import { counted } from "../parts/words.js";

const DELIMITERS = { ",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces" };
const RESHAPINGS = {
  sections: "Headings between the rows became a column.",
  labels_filled_down: "Labels were carried down into the empty cells below them.",
  keys_split: "A column of joined labels was split.",
  periods_to_rows: "The periods across the top became rows.",
  tables_separated: "Tables that stood side by side were told apart.",
  columns_from: "The labels of one column became columns.",
};
const FOUND = [undefined, "Found from the file"];

/** The service keeps the table, not the file. This is the last file sent, with the dataset that it became. */
let sent = {};

export async function upload(file, options = {}) {
  const body = new FormData();
  body.append("file", file);
  const dataset = await post("/datasets", undefined, { form: body, query: { ...options, reuse: true } });
  sent = { file, options, id: dataset.id };
  go(path`/datasets/${dataset.id}`);
}

export function howRead({ how }) {
  const skipped = how.skipped_rows.map(({ first, last, reason }) => {
    return `${first === last ? first : `${first} to ${last}`} (${reason.replace("_", " ")})`;
  });
  const sentences = [
    how.sheet && `Read from the sheet “${how.sheet}”.`,
    how.delimiter && `Read as ${how.encoding} text, split at ${DELIMITERS[how.delimiter] ?? how.delimiter}.`,
    how.header_row && `The names are in row ${how.header_row}.`,
    how.decimal === "," && "The comma is the decimal mark.",
    how.day_first != null && `Dates have the ${how.day_first ? "day" : "month"} first.`,
    skipped.length > 0 && `${counted(how.n_skipped_rows, "row")} left out: ${skipped.join(", ")}.`,
    ...how.reshaping.map((each) => RESHAPINGS[each]),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** For a file that was refused, or for a dataset that was read wrongly. */
export function readingForm({ dataset, file }) {
  const known = dataset && sent.id === dataset.id ? sent : { file, options: {} };
  const chooser =
    !known.file && textField("The file again", { type: "file", hint: "The service kept the table, not the file." });
  const fields = optionFields(dataset?.how ?? {}, known.options);
  return form([chooser, h("div.fields", {}, fields), h("button", {}, "Read it again")], () => {
    const chosen = known.file ?? chooser.control.files[0];
    if (!chosen) throw mistake(chooser, "Choose the file.");
    return upload(chosen, readAll(fields));
  });
}

function optionFields(how, given) {
  const about = (name, ...codes) => ({ name, codes, value: given[name], placeholder: how[name] });
  const isWorkbook = how.format === "workbook";
  const sheet = about("sheet", "unknown_sheet");
  return [
    isWorkbook ? choiceField("Sheet", [FOUND, ...how.sheets], sheet) : !how.format && textField("Sheet", sheet),
    numberField("Row of the names", about("header_row", "no_header")),
    numberField("Rows that the names take", about("header_rows", "header_on_several_rows")),
    choiceField(
      "Decimal mark",
      [FOUND, [".", "Point: 1,234.5"], [",", "Comma: 1.234,5"]],
      about("decimal", "ambiguous_decimal"),
    ),
    choiceField(
      "01/02/2020 is",
      [FOUND, [true, "1 February"], [false, "2 January"]],
      about("day_first", "ambiguous_dates"),
    ),
    !isWorkbook && choiceField("Cells are split at", [FOUND, ...Object.entries(DELIMITERS)], about("delimiter")),
    !isWorkbook && textField("Encoding", about("encoding", "wrong_encoding", "ambiguous_encoding")),
    numberField("Table", {
      ...about("table", "unknown_table"),
      hint: "Of several side by side, counted from the left.",
    }),
    textField("Make columns from", {
      ...about("columns_from", "cannot_reshape"),
      hint: "A column of labels, such as indicators.",
    }),
  ].filter(Boolean);
}
