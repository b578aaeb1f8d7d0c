// What the forms about a model have to offer.

import { get, post } from "../api.js";
import { counted, moment } from "./words.js";

const FEWEST_STEPS = 5;

/** The model's series, and the time that its backtest reaches, from a forecast with no plans. */
export async function outlineOf(model, signal) {
  const rounds = Math.max(FEWEST_STEPS, ...model.evaluations.at(-1).by_horizon.map(({ horizon }) => horizon));
  const [rows] = Object.values((await post("/forecast", { model: model.id, rounds }, { signal })).scenarios);
  const end = rows.reduce((latest, { time }) => (time > latest ? time : latest), rows[0].time);
  return { groups: [...new Set(rows.map(({ group }) => group))], end };
}

/** The latest datasets that suit, as [id, label] pairs. `suits` is given a test for a column's name. */
export async function datasetsThat(suits, signal) {
  const { items } = await get("/datasets", { limit: 200 }, { signal });
  const suited = items.filter(({ columns }) =>
    suits((wanted) => columns.some(({ name }) => name.toLowerCase() === wanted.toLowerCase())),
  );
  return suited.map(({ id, name, n_rows: rows, created_at: made }) => [
    id,
    `${name ?? id} (${counted(rows, "row")}, ${moment(made)})`,
  ]);
}
