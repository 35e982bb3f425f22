#include <kernelcheck/options.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include "framework/core/fail.h"
#include "framework/core/option_values.h"

namespace kc {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// Unset unless all of `text` is a number that fits.
template <class T, class... Base>
std::optional<T> parse(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

/// One that is empty counts as unset, since that is how CI systems pass an unset one on.
class Variable {
 public:
  Variable(const char* name, std::string_view expected) : name_(name), expected_(expected) {
    if (const char* value = std::getenv(name)) text_ = trimmed(value);
  }

  explicit operator bool() const { return !text_.empty(); }
  std::string_view text() const { return text_; }

  [[noreturn]] void reject() const { fail("{} is '{}', but takes {}", name_, text_, expected_); }

  std::uint64_t whole_number() const {
    const auto value = parse_whole_number(text_);
    if (!value) reject();
    return *value;
  }

  /// The index of the text among `names`.
  std::size_t one_of(std::initializer_list<std::string_view> names) const {
    const auto* const found = std::ranges::find(names, text_);
    if (found == names.end()) reject();
    return found - names.begin();
  }

  /// Between commas.
  std::vector<std::string_view> items() const {
    std::vector<std::string_view> found;
    for (std::size_t begin = 0; begin < text_.size();) {
      const std::size_t end = std::min(text_.find(',', begin), text_.size());
      found.push_back(trimmed(text_.substr(begin, end - begin)));
      if (found.back().empty()) reject();
      begin = end + 1;
    }
    return found;
  }

 private:
  std::string_view name_;
  std::string_view expected_;
  std::string_view text_;
};

std::optional<double> read_seconds(const char* name) {
  const Variable variable(name, "a positive number of seconds, such as 30 or 0.5");
  if (!variable) return std::nullopt;
  const std::optional<double> seconds = parse<double>(variable.text());
  if (!seconds || !std::isfinite(*seconds) || *seconds <= 0) variable.reject();
  return seconds;
}

bool read_switch(const char* name) {
  const Variable variable(name, "1 or 0");
  if (variable && variable.text() != "1" && variable.text() != "0") variable.reject();
  return variable.text() == "1";
}

std::vector<FindingKind> read_checks_off() {
  std::vector<FindingKind> kinds;
  for (const std::string_view name :
       Variable("KC_CHECKS_OFF", "kinds of finding, such as data-race").items()) {
    try {
      kinds.push_back(finding_kind(name));
    } catch (const Error& error) {
      fail("KC_CHECKS_OFF: {}", error.what());
    }
  }
  return kinds;
}

struct Chosen {
  std::mutex mutex;
  std::optional<Options> options;
};

Chosen& chosen_options() {
  static Chosen the_one;
  return the_one;
}

std::vector<DeviceChoice> read_backends() {
  const Variable variable("KC_BACKENDS",
                          "backends, each with an optional device index, such as cpu,opencl:1");
  std::vector<DeviceChoice> choices;
  for (const std::string_view item : variable.items()) {
    const std::optional<DeviceChoice> choice = parse_device_choice(item);
    if (!choice) variable.reject();
    const std::string& backend = choice->backend;
    if (std::ranges::find(choices, backend, &DeviceChoice::backend) != choices.end()) {
      fail("KC_BACKENDS names {} twice; a run uses one device of each backend", backend);
    }
    choices.push_back(*choice);
  }
  return choices;
}

}  // namespace

std::optional<std::uint64_t> parse_whole_number(std::string_view text) {
  return text.starts_with("0x") ? parse<std::uint64_t>(text.substr(2), 16)
                                : parse<std::uint64_t>(text);
}

std::optional<DeviceChoice> parse_device_choice(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string backend(trimmed(text.substr(0, colon)));
  const std::optional<int> index =
      colon == std::string_view::npos ? 0 : parse<int>(trimmed(text.substr(colon + 1)));
  if (backend.empty() || !index || *index < 0) return std::nullopt;
  return DeviceChoice{backend, *index};
}

Options Options::from_environment() {
  Options options{.backends = read_backends()};
  for (const auto item : Variable("KC_REQUIRE", "backends, such as opencl,cuda").items()) {
    options.required.emplace_back(item);
  }
  if (const Variable seed{"KC_SEED", "a whole number from 0 to 2^64 - 1"}) {
    options.run.seed = seed.whole_number();
  }
  options.run.timeout = read_seconds("KC_TIMEOUT");
  if (const Variable budget{"KC_INSTRUCTION_BUDGET", "a positive whole number, in digits"}) {
    options.run.instruction_budget = budget.whole_number();
    if (options.run.instruction_budget == 0) budget.reject();
  }
  options.in_process = read_switch("KC_IN_PROCESS");
  options.update_golden = read_switch("KC_UPDATE_GOLDEN");
  if (const Variable cases{"KC_CASES", "a positive whole number, in digits"}) {
    options.cases = parse<int>(cases.text());
    if (options.cases < 1) cases.reject();
  }
  options.run.checks_off = read_checks_off();
  if (const Variable verbosity{"KC_VERBOSITY", "quiet, normal or verbose"})
    options.verbosity = Verbosity(verbosity.one_of({"quiet", "normal", "verbose"}));
  if (const Variable format{"KC_FORMAT", "text or json"})
    options.format = Format(format.one_of({"text", "json"}));
  options.logs = Variable("KC_LOGS", "").text();
  options.report = Variable("KC_REPORT", "").text();
  options.fuzz_seconds = read_seconds("KC_FUZZ_SECONDS");
  options.replay = Variable("KC_REPLAY", "").text();
  if (const Variable folder{"KC_ARTIFACTS", "a folder"}) options.artifacts = folder.text();
  return options;
}

Options Options::current() {
  const std::scoped_lock lock(chosen_options().mutex);
  return chosen_options().options ? *chosen_options().options : from_environment();
}

void Options::use(const Options& options) {
  const std::scoped_lock lock(chosen_options().mutex);
  chosen_options().options = options;
}

}  // namespace kc
