#include "sim/commands/pending_names.h"

#include "sim/commands/field_checks.h"

namespace hordewire {

PendingNames::PendingNames(const World& world, const NameRegistry& registry)
    : world_(world),
      registry_(registry),
      targets_(world.targets().by_id().size()),
      profiles_(registry.profiles.size()) {}

MaybeFault PendingNames::add_target(const std::string& id) {
  if (has_target(id)) return {};
  target_exists_[id] = true;
  if (++targets_ > kMaxTargets) return over_limit("id", "too many targets", kMaxTargets);
  return {};
}

MaybeFault PendingNames::remove_target(const std::string& id) {
  if (auto fault = need_target(id, "id")) return fault;
  target_exists_[id] = false;
  --targets_;
  return {};
}

MaybeFault PendingNames::set_profile(const std::string& name, NameRegistry::ProfileEntry entry) {
  const bool is_new = !find_profile(name);
  const bool passes = !entry.message.body().passes_tags().empty();
  patched_profiles_[name] = std::move(entry);
  if (auto fault = passes ? check_passing_sets() : MaybeFault()) return fault;
  if (!is_new || ++profiles_ <= kMaxProfiles) return {};
  return over_limit("name", "too many profiles", kMaxProfiles);
}

bool PendingNames::has_target(const std::string& id) const {
  const auto changed = target_exists_.find(id);
  return changed != target_exists_.end() ? changed->second
                                         : world_.targets().find(id) != Targets::kNone;
}

MaybeFault PendingNames::need_target(const std::string& id, const char* field) const {
  if (has_target(id)) return {};
  return Fault{FaultCode::kNotFound, field, "no target " + in_quotes(id)};
}

const NameRegistry::ProfileEntry* PendingNames::find_profile(const std::string& name) const {
  if (const auto patched = patched_profiles_.find(name); patched != patched_profiles_.end())
    return &patched->second;
  const std::optional<size_t> index = registry_.find_profile(name);
  return index ? &registry_.profiles[*index] : nullptr;
}

MaybeFault PendingNames::need_profile(const std::string& name, std::string field) const {
  if (find_profile(name)) return {};
  std::vector<std::string> names;
  for (const auto& [made, entry] : patched_profiles_) {
    if (!registry_.find_profile(made)) names.push_back(made);
  }
  for (const auto& entry : registry_.profiles) names.push_back(entry.name);
  return Fault{FaultCode::kNotFound, std::move(field),
               "no profile " + in_quotes(name) + suggestion(name, names)};
}

MaybeFault PendingNames::check_passing_sets() const {
  std::set<std::set<std::string>> sets{{}};
  const auto add = [&](const NameRegistry::ProfileEntry& entry) {
    const auto& tags = entry.message.body().passes_tags();
    sets.emplace(tags.begin(), tags.end());
  };
  for (const auto& entry : registry_.profiles) add(*find_profile(entry.name));
  for (const auto& [name, entry] : patched_profiles_) add(entry);
  if (sets.size() - 1 <= kMaxPassingSets) return {};
  return over_limit("profile.body.passes_tags", "too many different lists in the room",
                    kMaxPassingSets);
}

}  // namespace hordewire
