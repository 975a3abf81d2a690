#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "hordewire/v1/commands.pb.h"
#include "proto/schema/call.h"
#include "proto/schema/patch.h"
#include "proto/schema/validate.h"

namespace hordewire {
namespace {

using testing::HasSubstr;

/// Calls `visit(path)` with the chain of fields to every number that a message can hold.
void for_each_real(const MessageType& type, std::vector<const Field*>& path, const auto& visit) {
  for (const Field* field : fields_of(type)) {
    if (std::ranges::count(path, field) > 0) continue;  // A command can hold commands.
    path.push_back(field);
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE || field->cpp_type() == Field::CPPTYPE_FLOAT)
      visit(path);
    if (field->message_type()) for_each_real(*field->message_type(), path, visit);
    path.pop_back();
  }
}

/// Gives `message` the least that its validation asks for.
void make_valid(Message& message) {
  const auto& out = *message.GetReflection();
  for (const Field* field : fields_of(*message.GetDescriptor())) {
    for (uint32_t i = 0; i < param_of(*field).min_count(); ++i) {
      if (field->message_type()) make_valid(*out.AddMessage(&message, field));
      if (field->cpp_type() == Field::CPPTYPE_FLOAT) out.AddFloat(&message, field, 0);
      if (field->cpp_type() == Field::CPPTYPE_UINT32) out.AddUInt32(&message, field, 0);
    }
    if (!param_of(*field).required()) continue;
    if (field->message_type()) make_valid(*out.MutableMessage(&message, field));
    if (field->cpp_type() == Field::CPPTYPE_STRING) out.SetString(&message, field, "x");
    if (field->cpp_type() == Field::CPPTYPE_DOUBLE) out.SetDouble(&message, field, 1);
    if (field->cpp_type() == Field::CPPTYPE_FLOAT) out.SetFloat(&message, field, 1);
    if (field->cpp_type() == Field::CPPTYPE_UINT32) out.SetUInt32(&message, field, 1);
  }
}

v1::Command command_with(const std::vector<const Field*>& path, double value) {
  v1::Command command;
  Message* at = &command;
  for (const Field* field : std::span(path).first(path.size() - 1)) {
    const auto& out = *at->GetReflection();
    at = field->is_repeated() ? out.AddMessage(at, field) : out.MutableMessage(at, field);
    make_valid(*at);
  }
  if (path.back()->is_repeated()) {
    at->GetReflection()->AddFloat(at, path.back(), static_cast<float>(value));
    return command;
  }
  path.back()->cpp_type() == Field::CPPTYPE_DOUBLE
      ? at->GetReflection()->SetDouble(at, path.back(), value)
      : at->GetReflection()->SetFloat(at, path.back(), static_cast<float>(value));
  return command;
}

TEST(Validation, EveryNumberOfEveryCommandRefusesNanInfinityAndTheHugeByName) {
  std::vector<const Field*> chain;
  size_t numbers = 0;
  for_each_real(*v1::Command::descriptor(), chain, [&](const std::vector<const Field*>& path) {
    ++numbers;
    const v1::Param& param = param_of(*path.back());
    const double rounding = path.back()->cpp_type() == Field::CPPTYPE_FLOAT ? 2e-7 : 1e-12;
    const MaybeFault in_range =
        validate(command_with(path, std::clamp(1.0, param.min(), param.max())));
    EXPECT_EQ(in_range.value_or(Fault()).text(), "");
    for (const double wrong : {std::nan(""), Rect::kInfinity, -Rect::kInfinity, 1e38,
                               param.min() - 0.01, param.max() * (1 + rounding) + 0.01}) {
      EXPECT_THAT(validate(command_with(path, wrong)).value_or(Fault()).field,
                  testing::ContainsRegex("\\." + path.back()->name() + "(\\[[0-9]+\\])?$"))
          << path.back()->full_name() << " = " << wrong;
    }
  });
  EXPECT_GT(numbers, 100);
}

TEST(Validation, EveryParameterHasHelpAndAValidDefault) {
  const v1::Profile defaults = with_defaults(v1::Profile());
  EXPECT_FALSE(validate(defaults));
  for (const Field* group : fields_of(*v1::Profile::descriptor())) {
    for (const Field* field : fields_of(*group->message_type())) {
      EXPECT_NE(param_of(*field).help(), "") << field->full_name();
      EXPECT_TRUE(field->is_repeated() || !initial_text(*field).empty()) << field->full_name();
    }
  }
}

TEST(Validation, ACommandFromANewerClientIsRefused) {
  v1::Request request;
  ASSERT_TRUE(request.add_commands()->ParseFromString(std::string("\xfa\x05\x00", 3)));
  EXPECT_THAT(validate_request(request).value_or(Fault()).text(),
              HasSubstr("knows no field number 95"));
}

TEST(Json, WhatUsersTypeReadsLikeTheCleanForm) {
  const auto read = [](std::string_view body) {
    return parse_call("despawn", body)->SerializeAsString();
  };
  EXPECT_EQ(
      read("\xef\xbb\xbf{\"Agents\": {\"ids\": [3.0], \"states\": [\"Idle\", "
           "\"AGENT_STATE_STUNNED\"], \"target\": null,\r\n"
           "\"area\": {\"circle\": {\"center\": [1, 2], \"radius\": 4}}}}"),
      read(
          R"({"agents": {"ids": [3], "states": [0, 9], "area": {"circle": {"center": {"x": 1, "y": 2}, "radius": 4}}}})"));
}

TEST(Json, AFaultNamesItsPlaceAndCause) {
  for (const auto& [body, text] : std::vector<std::pair<std::string, std::string>>{
           {R"({"cuont": 1})", "cuont: unknown key; did you mean count?"},
           {R"({"count": 1.5})", "count: must be a whole number from 0 to 4294967295, not 1.5"},
           {R"({"count": "7a"})", "not the text \"7a\""},
           {R"({"count": 1, "Count": 2})", "given twice"},
           {R"({"positions": [[1, 2], [1, 2, 3, 4]]})",
            "positions[1]: needs 2 or 3 numbers, not 4"},
           {R"({"positions": [[1, null]]})", "positions[0].y: must be a number, not null"},
           {R"({"area": {"box": {}, "circle": {}}})",
            "area.circle: cannot be given together with box"},
           {R"({"count": NaN})", "not valid JSON: parse error at line 1, column 11"},
           {R"({"count": 1e999})", "not valid JSON"},
           {std::string(100'000, '['), "nests deeper than 32"}}) {
    EXPECT_THAT(parse_call("spawn", body).fault().text(), HasSubstr(text));
  }
  EXPECT_THAT(parse_call("spwan", "").fault().text(), HasSubstr("unknown command"));
}

TEST(Json, RepliesHaveNumbersZerosAndShortNames) {
  v1::Reply reply;
  reply.set_tick(1ULL << 40);
  v1::Agent& agent = *reply.add_results()->mutable_list_agents()->add_agents();
  agent.set_facing_deg(0.4F);
  agent.set_state(v1::AGENT_STATE_SURROUNDING);
  EXPECT_EQ(
      reply_to_json("list_agents", reply),
      R"({"tick":1099511627776,"agents":[{"id":0,"facing_deg":0.4,"state":"surrounding","profile":"","target":"","user_data":0,"health":0.0,"team":""}]})");
}

TEST(Text, UsersTextStaysText) {
  EXPECT_EQ(csv_field("a,\"b\""), R"("a,""b""")");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(xml_text("<a&'>"), "&#60;a&#38;&#39;&#62;");
  EXPECT_EQ(printable("a\n\x1b[2J"), "a\\x0a\\x1b[2J");
}

}  // namespace
}  // namespace hordewire
