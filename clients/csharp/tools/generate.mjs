// Writes package/Runtime/Generated from the .proto files: a class for each message that a command
// or its reply can hold, and two methods for each command.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createFileRegistry, fromBinary, getOption, ScalarType } from "@bufbuild/protobuf";
import { FeatureSet_FieldPresence, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

/** @import { DescEnum, DescField, DescMessage } from "@bufbuild/protobuf" */

const root = fileURLToPath(new URL("../../..", import.meta.url));
const image = execFileSync(
  join(root, "node_modules/.bin/buf"),
  ["build", "--as-file-descriptor-set", "-o", "-"],
  { cwd: root },
);
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, image));

/** @type {(name: string) => DescMessage} */
const message = (name) => registry.getMessage(`hordewire.v1.${name}`);
/** @type {(field: DescField, name: "param" | "info") => Record<string, any>} */
const option = (field, name) => getOption(field, registry.getExtension(`hordewire.v1.${name}`));
/** @type {(name: string) => string} */
const pascal = (name) => name.toLowerCase().replace(/(?:^|_)(.)/g, (_, c) => c.toUpperCase());
/** @type {(lines: string[]) => string[]} */
const block = (lines) => ["{", ...lines.map((line) => line && `    ${line}`), "}"];

/** @type {(...sentences: string[]) => string} */
function summary(...sentences) {
  const text = sentences.filter(Boolean).join(" ");
  return `/// <summary>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</summary>`;
}

/** @type {(type: DescMessage | DescEnum, member?: number) => string} */
function commentOn(type, member) {
  const { messageType, enumType, sourceCodeInfo } = type.file.proto;
  const [tag, types] = type.kind === "enum" ? [5, enumType] : [4, messageType];
  const path = [tag, types.indexOf(type.proto), ...(member === undefined ? [] : [2, member])];
  const place = sourceCodeInfo.location.find((location) => `${location.path}` === `${path}`);
  return place?.leadingComments.replace(/\s+/g, " ").trim() ?? "";
}

/** @type {(...roots: DescMessage[]) => Set<DescMessage>} */
function reachableFrom(...roots) {
  const found = new Set(roots);
  for (const type of found) {
    for (const field of type.fields) if (field.message) found.add(field.message);
  }
  found.delete(message("Vec2"));
  return found;
}

const commands = message("Command").oneofs[0].fields;
/** @type {(command: DescField) => string} */
const resultOf = (command) => message("Outcome").field[command.localName]?.message.name ?? "Done";
const sendable = reachableFrom(message("Command"), message("View"));
const messages = reachableFrom(...sendable, ...message("Outcome").fields.map((f) => f.message));
const enums = new Set([...messages].flatMap((type) => type.fields.flatMap((f) => f.enum ?? [])));

const scalars = {
  [ScalarType.BOOL]: ["bool", "Bool"],
  [ScalarType.DOUBLE]: ["double", "Double"],
  [ScalarType.FLOAT]: ["float", "Float"],
  [ScalarType.STRING]: ["string", "String"],
  [ScalarType.UINT32]: ["uint", "UInt32"],
  [ScalarType.UINT64]: ["ulong", "UInt64"],
};

/**
 * Gives the C# for one value of a field, or one item of a list. `write` is a call on a writer.
 * @type {(field: DescField) => { type: string, read: string, write: (value: string) => string }}
 */
function itemOf(field) {
  const write = (value) => `Write(${value})`;
  const type = (field.enum ?? field.message)?.name;
  if (field.enum) {
    const read = `(${type})json.ReadWord(Words.${type})`;
    return { type, read, write: (value) => `WriteWord((int)${value}, Words.${type})` };
  }
  if (type === "Vec2") return { type, read: "json.ReadPoint()", write };
  if (type) return { type, read: `json.Read(new ${type}())`, write };
  if (!scalars[field.scalar]) throw new Error(`${field}: C# has no mapping for its type yet`);
  return { type: scalars[field.scalar][0], read: `json.Read${scalars[field.scalar][1]}()`, write };
}

/**
 * Gives the C# for a whole field, with the value that it has in a reply that leaves it out.
 * @type {(field: DescField) => ReturnType<typeof itemOf> & { empty?: string }}
 */
function wholeOf(field) {
  const item = itemOf(field);
  const each = `(writer, item) => writer.${item.write("item")}`;
  const read = `reader => ${item.read.replace("json.", "reader.")}`;
  if (field.fieldKind === "list") {
    return {
      type: `IReadOnlyList<${item.type}>`,
      empty: `Array.Empty<${item.type}>()`,
      read: `json.ReadList(${read})`,
      write: (value) => `WriteList(${value}, ${each})`,
    };
  }
  if (field.fieldKind === "map") {
    return {
      type: `Dictionary<string, ${item.type}>`,
      empty: `new Dictionary<string, ${item.type}>()`,
      read: `json.ReadMap(${read})`,
      write: (value) => `WriteMap(${value}, ${each})`,
    };
  }
  return { ...item, empty: item.type === "string" ? '""' : undefined };
}

/**
 * What can be sent must be able to say "not given". What is only received can be read with no check.
 * @type {(field: DescField) => boolean}
 */
function isNullable(field) {
  if (sendable.has(field.parent)) return true;
  // Only an explanation leaves points out.
  if (field.message?.name === "Vec2") return field.parent.name === "ExplainResult";
  return field.presence === FeatureSet_FieldPresence.EXPLICIT || field.fieldKind === "message";
}

/**
 * C# does not let a member have the name of its class.
 * @type {(field: DescField) => string}
 */
const propertyOf = (field) =>
  pascal(field.name) + (pascal(field.name) === field.parent.name ? "Name" : "");

/** @type {(field: DescField, index: number) => string[]} */
function declareProperty(field, index) {
  const { help, unit, required } = option(field, "param");
  const { type, empty } = wholeOf(field);
  const text = help || option(field, "info").help || commentOn(field.parent, index);
  const member = `${propertyOf(field)} { get; set; }`;
  return [
    summary(
      text || `The field ${field.name}.`,
      unit && `In ${unit}.`,
      required && !field.oneof && "It is required.",
    ),
    isNullable(field)
      ? `public ${type}? ${member}`
      : `public ${type} ${member}${empty ? ` = ${empty};` : ""}`,
    "",
  ];
}

/** @type {() => string[]} */
function commandMembers() {
  const conversions = commands.flatMap((command) => [
    summary(`Makes a ${command.name} command, for a batch or a scene's script.`),
    `public static implicit operator Command(${command.message.name} fields) => new Command { ${propertyOf(command)} = fields };`,
    "",
  ]);
  const results = commands.map((c) => `    ${propertyOf(c)} != null ? new ${resultOf(c)}() :`);
  return [...conversions, "internal Message NewResult() =>", ...results, "    new Done();", ""];
}

/** @type {(type: DescMessage) => string[]} */
function declareMessage(type) {
  const writes = type.fields.map((field, i) => {
    const write = (value) => `json.Key("${field.name}").${wholeOf(field).write(value)};`;
    const property = propertyOf(field);
    return isNullable(field) ? `if (${property} is { } v${i}) ${write(`v${i}`)}` : write(property);
  });
  const reads = type.fields.map(
    (field) => `case "${field.name}": ${propertyOf(field)} = ${wholeOf(field).read}; return true;`,
  );
  return [
    summary(commentOn(type) || `The schema's ${type.name}.`),
    `public sealed class ${type.name} : Message`,
    ...block([
      ...type.fields.flatMap(declareProperty),
      ...(type.name === "Command" ? commandMembers() : []),
      "internal override void WriteFields(JsonWriter json)",
      ...block(writes),
      "",
      "internal override bool ReadField(string key, JsonReader json)",
      ...block(["switch (key)", ...block([...reads, "default: return false;"])]),
    ]),
    "",
  ];
}

/** @type {(type: DescEnum) => string[]} */
function declareEnum(type) {
  const values = type.values.flatMap((value, i) => {
    if (value.number !== i) throw new Error(`${value}: C# needs values that count from 0`);
    const text = commentOn(type, i) || `In JSON, "${value.localName.toLowerCase()}".`;
    return [summary(text), `${pascal(value.localName)} = ${i},`];
  });
  const text = commentOn(type) || `The schema's ${type.name}.`;
  return [summary(text), `public enum ${type.name}`, ...block(values), ""];
}

/** @type {(type: DescEnum) => string} */
function declareWords(type) {
  const words = type.values.map((value) => `"${value.localName.toLowerCase()}"`);
  return `public static readonly string[] ${type.name} = { ${words.join(", ")} };`;
}

/** @type {(command: DescField) => string[]} */
function declareMethods(command) {
  const { fields, name } = command.message;
  const isOptional = !fields.some((field) => option(field, "param").required);
  const parameter = `Messages.${name}${isOptional ? "? fields = null" : " fields"}`;
  const result = `Messages.${resultOf(command)}`;
  const call = `("${command.name}", fields, new ${result}());`;
  const { help } = option(command, "info");
  return [
    summary(help, "This waits for the reply."),
    `public Result<${result}> ${pascal(command.name)}(${parameter}) => Call${call}`,
    "",
    summary(help, "A later poll brings the reply."),
    `public Task<Result<${result}>> ${pascal(command.name)}Async(${parameter}) => Send${call}`,
    "",
  ];
}

/** @type {(name: string, usings: string[], namespace: string, lines: string[]) => void} */
function writeSource(name, usings, namespace, lines) {
  const text = [
    "// <auto-generated>Written by tools/generate.mjs.</auto-generated>",
    "#nullable enable",
    ...usings.map((using) => `using ${using};`),
    "",
    `namespace ${namespace}`,
    ...block(lines),
    "",
  ].join("\n");
  const folder = join(root, "clients/csharp/package/Runtime/Generated");
  const path = join(folder, name);
  mkdirSync(folder, { recursive: true });
  // An unchanged file keeps its time, so that nothing is compiled again.
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}

writeSource("Messages.cs", ["System", "System.Collections.Generic"], "Hordewire.Messages", [
  ...[...enums].flatMap(declareEnum),
  ...[...messages].flatMap(declareMessage),
  "internal static class Words",
  ...block([...enums].map(declareWords)),
]);
writeSource("Commands.cs", ["System.Threading.Tasks"], "Hordewire", [
  summary("The commands of a room, each as a method that waits and as one that does not."),
  "public abstract class Commands",
  ...block([
    "private protected Commands() { }",
    "",
    ...commands.flatMap(declareMethods),
    "private protected abstract Result<T> Call<T>(string command, Message? fields, T reply) where T : Message;",
    "",
    "private protected abstract Task<Result<T>> Send<T>(string command, Message? fields, T reply) where T : Message;",
  ]),
]);
