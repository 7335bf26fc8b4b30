import {
  IconAlignLeft,
  IconCalendar,
  IconCategory,
  IconHash,
  IconKey,
  IconSortAscending2,
} from "@tabler/icons-react";

import type { ColumnKind } from "../api/schema";

export type Kind = ColumnKind["kind"];

export const KINDS = {
  numeric: { label: "Number", icon: IconHash, color: "blue" },
  categorical: { label: "Category", icon: IconCategory, color: "atlas" },
  ordered: { label: "Ordered", icon: IconSortAscending2, color: "green" },
  date: { label: "Date", icon: IconCalendar, color: "violet" },
  identifier: { label: "Identifier", icon: IconKey, color: "gray" },
  text: { label: "Text", icon: IconAlignLeft, color: "gray" },
} satisfies Record<Kind, unknown>;

export const isOffMap = (kind: Kind) => kind === "identifier" || kind === "text";

type Labels = Record<string, string>;

export const FORMATS: Labels = {
  delimited: "Delimited text",
  excel: "Workbook",
  parquet: "Parquet",
  arrow: "Arrow",
  statistics: "SPSS, Stata or SAS",
  geo: "GEO series matrix",
  jsonl: "JSON",
  markdown: "Markdown",
  arff: "Weka ARFF",
  orange: "Orange",
  sompak: "SOM_PAK",
};

/** The formats that declare their types, whose values are believed. */
export const TYPED = ["parquet", "arrow", "statistics", "arff", "orange"];

export const SEPARATORS: Labels = {
  ",": "Comma",
  ";": "Semicolon",
  "\t": "Tab",
  "|": "Bar",
  " ": "Spaces",
  ":": "Colon",
};

export const ENCODINGS: Labels = {
  "utf-8": "UTF-8",
  "utf-16": "UTF-16",
  cp1252: "Western European",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp874: "Thai",
  cp932: "Japanese",
  euc_jp: "Japanese, Unix",
  gb18030: "Simplified Chinese",
  cp950: "Traditional Chinese",
  cp949: "Korean",
  mac_roman: "Old Macintosh",
};

export const DECIMALS: Labels = { ".": "Point: 1,234.5", ",": "Comma: 1.234,5" };

export const dayOrder = (dayFirst: boolean) => (dayFirst ? "Day first" : "Month first");
