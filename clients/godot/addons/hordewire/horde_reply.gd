class_name HordeReply
extends RefCounted
## A result, or the reason that there is none. Failures are returned, and never raised.

enum Code {
	OK,
	INVALID_ARGUMENT,
	NOT_FOUND,
	CONFLICT,
	LIMIT_EXCEEDED,
	UNAVAILABLE,
	UNAUTHENTICATED,
	PERMISSION_DENIED,
	RATE_LIMITED,
	## The room is not open.
	CLOSED,
	INTERNAL,
}

var code: Code = Code.OK
## The place and the cause of a failure, or empty.
var error: String = ""
## The result, as the HTTP API gives it. It is empty after a failure.
var data: Dictionary = {}
var ok: bool:
	get:
		return code == Code.OK


static func success(result: Dictionary = {}) -> HordeReply:
	var reply := HordeReply.new()
	reply.data = result
	return reply


static func failure(why: Code, text: String) -> HordeReply:
	var reply := HordeReply.new()
	reply.code = why
	reply.error = text
	return reply


## Returns the native library's latest failure on this thread.
static func last_failure() -> HordeReply:
	return failure(-HordeNative.last_error_code() as Code, HordeNative.last_error())


## Reads a reply. [param result] is the library's verdict, which counts only for a refusal.
static func from_json(json: String, result: int) -> HordeReply:
	var body: Dictionary = JSON.parse_string(json)
	if not body.has("error"):
		return success(body)
	var refusal: Dictionary = body["error"]
	var field: String = refusal.get("field", "")
	var message: String = refusal["message"]
	return failure(-result as Code, message if field.is_empty() else "%s: %s" % [field, message])


func _to_string() -> String:
	return JSON.stringify(data) if ok else error
