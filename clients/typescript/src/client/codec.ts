// Between protobuf's bytes and plain objects, which have the shape of the HTTP API's JSON with
// camelCase keys: a oneof's members are ordinary fields, enums are words, and every integer is a
// number.

import {
  createFileRegistry,
  type DescField,
  type DescMessage,
  fromBinary,
  ScalarType,
  toBinary,
} from "@bufbuild/protobuf";
import { type ReflectMessage, reflect } from "@bufbuild/protobuf/reflect";
import { base64Decode } from "@bufbuild/protobuf/wire";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { HordewireError } from "../base/error.js";
import { defaultedLists, descriptors } from "../generated/descriptors.js";
import type * as v1 from "../generated/messages.js";

type Fields = Record<string, unknown>;

/** The messages that travel whole: how each is received, and how it is sent. */
interface Envelopes {
  ClientMessage: [v1.ClientMessage, v1.ClientMessageInit];
  ServerMessage: [v1.ServerMessage, v1.ServerMessageInit];
}

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, base64Decode(descriptors)));
const typeNamed = (name: string) => registry.getMessage(`hordewire.v1.${name}`) as DescMessage;

const hasDefault = (list: DescField) => defaultedLists.includes(`${list.parent.name}.${list.name}`);

/** Throws a HordewireError that names the field, for a value that protobuf cannot carry. */
export function encode<Name extends keyof Envelopes>(
  name: Name,
  message: Envelopes[Name][1],
): Uint8Array<ArrayBuffer> {
  const type = typeNamed(name);
  return toBinary(type, fromPlain(type, message, "").message) as Uint8Array<ArrayBuffer>;
}

export function decode<Name extends keyof Envelopes>(
  name: Name,
  bytes: Uint8Array,
): Envelopes[Name][0] {
  const type = typeNamed(name);
  return toPlain(type, fromBinary(type, bytes, { readUnknownFields: false }));
}

/** In a command an empty list would be sent back as "select nobody" or "clear this", so none is kept. */
function toPlain(type: DescMessage, message: Fields, withinCommand = false): Fields {
  const inCommand = withinCommand || type.name === "Command";
  const plain: Fields = {};
  for (const field of type.fields) {
    const chosen = field.oneof && (message[field.oneof.localName] as Fields);
    if (chosen && chosen.case !== field.localName) continue;
    const value = chosen ? chosen.value : message[field.localName];
    if (value === undefined || (inCommand && field.fieldKind === "list" && isEmptyList(value)))
      continue;
    if (field.fieldKind === "list" && field.scalar === ScalarType.FLOAT) {
      // A surface has up to millions of these, and shortening each would take seconds.
      plain[field.jsonName] = value;
    } else if (field.fieldKind === "list") {
      const isOfNames = field.scalar === ScalarType.STRING && hasDefault(field);
      const items = isOfNames ? (value as string[]).filter(Boolean) : (value as unknown[]);
      plain[field.jsonName] = items.map((item) => toPlainValue(field, item, inCommand));
    } else if (field.fieldKind === "map") {
      plain[field.jsonName] = Object.fromEntries(
        Object.entries(value as Fields).map(([key, item]) => [
          key,
          toPlainValue(field, item, inCommand),
        ]),
      );
    } else {
      plain[field.jsonName] = toPlainValue(field, value, inCommand);
    }
  }
  return plain;
}

function toPlainValue(field: DescField, value: unknown, inCommand: boolean): unknown {
  if (field.message) return toPlain(field.message, value as Fields, inCommand);
  if (field.enum) return field.enum.value[value as number]?.localName.toLowerCase() ?? `${value}`;
  if (field.scalar === ScalarType.FLOAT) return shortestFloat(value as number);
  return typeof value === "bigint" ? Number(value) : value;
}

/** 0.4, not the 0.4000000059604645 that a 32-bit float makes of it. */
function shortestFloat(value: number): number {
  for (let digits = 6; digits <= 9; ++digits) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return shorter;
  }
  return value;
}

function invalid(path: string, message: string): HordewireError {
  return new HordewireError("invalid_argument", message, path.replace(/^request\./, ""));
}

const isList = (value: unknown): value is unknown[] =>
  Array.isArray(value) || ArrayBuffer.isView(value);
const isEmptyList = (value: unknown) => isList(value) && value.length === 0;
const fieldOf = (type: DescMessage, key: string) =>
  Object.hasOwn(type.field, key) ? type.field[key] : undefined;

function fromPlain(type: DescMessage, plain: unknown, path: string): ReflectMessage {
  if ((type.name === "Vec2" || type.name === "PathPoint") && isList(plain)) {
    if (plain.length !== 2 && plain.length !== 3)
      throw invalid(path, "must be [x, y], [x, y, z] or an object");
    return fromPlain(type, { x: plain[0], y: plain[1], z: plain[2] }, path);
  }
  if (typeof plain !== "object" || plain === null || Array.isArray(plain)) {
    throw invalid(
      path,
      `must be an object${type.name === "Vec2" ? " with x and y, or [x, y] or [x, y, z]" : ""}`,
    );
  }
  const message = reflect(type);
  // Anything with a place is a point, such as an agent or a target.
  const isPoint = type.name === "Vec2" && "x" in plain && "y" in plain;
  const fields = isPoint ? { x: plain.x, y: plain.y, z: (plain as Fields).z } : plain;
  for (const [key, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const field = fieldOf(type, key);
    const place = (path && `${path}.`) + (field?.name ?? key);
    if (!field) throw invalid(place, `is not one of ${Object.keys(type.field).join(", ")}`);
    const rival = field.oneof && message.oneofCase(field.oneof);
    if (rival) throw invalid(place, `cannot be given beside ${rival.jsonName}`);
    try {
      setField(message, field, value, place);
    } catch (error) {
      throw error instanceof HordewireError ? error : invalid(place, (error as Error).message);
    }
  }
  if (type.name === "Selector") return settleSelector(message, plain as Fields, path);
  // Protobuf cannot tell an empty list from none, so a patch empties a list through its `clear`.
  const clear = type.field.clear;
  if (clear?.fieldKind === "list") {
    for (const name of emptyLists(type, plain)) message.get(clear).add(name);
  }
  return message;
}

/** A list of hits may well be empty, and must then not select by the other fields alone. */
function settleSelector(selector: ReflectMessage, plain: Fields, path: string): ReflectMessage {
  const hasIds = isList(plain.ids) && plain.ids.length > 0;
  const empty = Object.keys(plain).find((key) => isEmptyList(plain[key]));
  if (empty && hasIds) {
    throw invalid(
      `${path}.${empty}`,
      "is an empty list, so none of the ids would be selected; leave it out",
    );
  }
  if (empty) return reflect(selector.desc);
  if (hasIds || plain.all || !selector.fields.some((field) => selector.isSet(field)))
    return selector;
  // A saved scene spells out every blank field.
  if (plain.target === "" && !path.includes(".script[")) {
    throw invalid(
      `${path}.target`,
      "is empty, which could mean nobody or anybody; leave it out, or set all",
    );
  }
  selector.set(selector.desc.field.all as DescField, true);
  return selector;
}

function setField(message: ReflectMessage, field: DescField, value: unknown, path: string): void {
  if (field.fieldKind === "list") {
    if (!isList(value)) throw invalid(path, "must be an array");
    const list = message.get(field);
    if (value.length === 0 && hasDefault(field)) list.add("");
    for (const [i, item] of value.entries()) list.add(fromPlainValue(field, item, `${path}[${i}]`));
  } else if (field.fieldKind === "map") {
    for (const [key, item] of Object.entries(value as Fields)) {
      message.get(field).set(key, fromPlainValue(field, item, `${path}.${key}`));
    }
  } else {
    message.set(field, fromPlainValue(field, value, path));
  }
}

function fromPlainValue(field: DescField, value: unknown, path: string): unknown {
  if (field.message) return fromPlain(field.message, value, path);
  if (!field.enum) return value;
  const words = field.enum.values.map((choice) => choice.localName.toLowerCase());
  const choice = field.enum.values[words.indexOf(value as string)];
  if (!choice) throw invalid(path, `must be one of ${words.join(", ")}`);
  return choice.number;
}

/** The names that `clear` has for the empty lists of a patch. */
function emptyLists(type: DescMessage, patch: object): string[] {
  return Object.entries(patch).flatMap(([key, value]) => {
    const field = fieldOf(type, key);
    if (!field || field.oneof || key === "clear" || value === undefined) return [];
    if (isEmptyList(value)) return hasDefault(field) ? [] : [field.name];
    // A path is replaced whole, so its empty list of points already says all.
    if (field.fieldKind !== "message" || field.message.name === "Path") return [];
    const prefix = key === "profile" ? "" : `${field.name}.`;
    return emptyLists(field.message, value).map((name) => prefix + name);
  });
}
