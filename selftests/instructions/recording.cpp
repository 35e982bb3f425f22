#include "selftests/instructions/recording.h"

#include <fmt/core.h>
#include <kernelcheck/error.h>
#include <kernelcheck/execute.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "framework/compile/files.h"
#include "framework/compile/text.h"
#include "selftests/instructions/batch.h"

namespace kc::isa {
namespace {

constexpr std::size_t kNotablePerForm = 4;

template <class Container>
std::uint64_t hash(const Container& items, std::uint64_t seed = 0) {
  return XXH64(items.data(), items.size() * sizeof(items[0]), seed);
}

// Of all that the hash of the answers depends on, besides the device.
std::uint64_t question_of(const Trial& trial) {
  std::string open;
  for (const Expected& expected : trial.expected()) open += expected.is_open() ? '1' : '0';
  std::string text = trial.form().code;
  for (const Operand& operand : trial.form().operands) {
    text += fmt::format(" {}{}x{}", operand.name, operand.type.bits, operand.elements());
  }
  std::uint64_t question = hash(open, hash(text));
  for (const std::vector<Bits>& input : trial.inputs()) question = hash(input, question);
  return question;
}

// Devices may differ in such an answer.
bool is_free(const Trial& trial, std::size_t answer, Bits bits) {
  return trial.expected()[answer].is_open() && trial.allows(answer, bits);
}

std::uint32_t digest_of(const Trial& trial, const std::vector<Bits>& answers) {
  std::vector<Bits> settled;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    if (!is_free(trial, i, answers[i])) settled.push_back(answers[i]);
  }
  return static_cast<std::uint32_t>(hash(settled));
}

}  // namespace

void Recording::add(const Trial& trial, const std::vector<Bits>& answers) {
  Entry entry{digest_of(trial, answers), trial.form().opcode};
  for (const bool allowed : {false, true}) {
    for (std::size_t i = 0; i < answers.size() && entry.notable.size() < kNotablePerForm; ++i) {
      if (answers[i] != trial.expected()[i].bits && trial.allows(i, answers[i]) == allowed) {
        entry.notable[i] = answers[i];
      }
    }
  }
  entries_[question_of(trial)] = std::move(entry);
}

std::string Recording::write(const std::string& folder) const {
  std::string contents =
      fmt::format("backend: {}\ncard: {}\ndriver: {}\nfamily: {}\nforms: {}\n", origin_.backend,
                  origin_.card, origin_.driver, origin_.family, entries_.size());
  for (const auto& [question, entry] : entries_) {
    contents += fmt::format("{:016x} {:08x} {}", question, entry.digest, entry.opcode);
    for (const auto& [answer, bits] : entry.notable) {
      contents += fmt::format(" {:x}={:x}", answer, bits);
    }
    contents += '\n';
  }
  std::string device = origin_.card + "-" + origin_.driver;
  std::ranges::replace_if(
      device, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  const auto path = std::filesystem::path(folder) / device / (origin_.family + ".txt");
  std::filesystem::create_directories(path.parent_path());
  write_file(path, contents);
  return path;
}

Recording Recording::read(const std::string& path) {
  std::istringstream lines(read_file(path).value_or(""));
  std::string line;
  int number = 0;
  const auto damaged = [&](const std::string& wanted) {
    return Error(fmt::format("{}:{}: expected {}; copy the recording again", path, number, wanted));
  };
  const auto field = [&](const std::string& label) {
    ++number;
    if (!std::getline(lines, line) || !text::contains(line, label)) throw damaged(label);
    return std::string(text::trim(text::between(line, label, "\r")));
  };
  Recording recording({field("backend:"), field("card:"), field("driver:"), field("family:")});
  const std::string count = field("forms:");

  while (std::getline(lines, line)) {
    ++number;
    std::istringstream words(line);
    std::uint64_t question = 0;
    Entry entry;
    words >> std::hex >> question >> entry.digest >> entry.opcode;
    while (words && !words.eof() && !(words >> std::ws).eof()) {
      std::size_t answer = 0;
      if (!(words >> answer) || words.get() != '=') throw damaged("NUMBER=BITS");
      words >> entry.notable[answer];
    }
    if (!words) throw damaged("two hashes, an opcode and answers");
    recording.entries_[question] = std::move(entry);
  }
  if (std::to_string(recording.entries_.size()) != count) throw damaged(count + " forms");
  return recording;
}

std::optional<std::string> Recording::find_difference(const Entry& entry, const Trial& trial,
                                                      const std::vector<Bits>& answers) const {
  for (const auto& [i, bits] : entry.notable) {
    if (i >= answers.size()) return fmt::format("{} has no answer {:x}", entry.opcode, i);
    if (bits == answers[i] || (is_free(trial, i, bits) && is_free(trial, i, answers[i]))) continue;
    return fmt::format("{}\n  is {} on cpu, but was {} on {}", trial.describe(i),
                       describe(answers[i], trial.type_of(i)), describe(bits, trial.type_of(i)),
                       origin_.card);
  }
  if (digest_of(trial, answers) == entry.digest) return std::nullopt;
  return trial.find_mistake(answers).value_or(
      fmt::format("{}\n  has other answers on cpu than on {}", trial.form().code, origin_.card));
}

std::vector<std::string> Recording::replay(std::span<const Form> forms) const {
  std::vector<std::string> differences;
  std::set<std::uint64_t> asked;
  for (const Batch batch : batches_of(forms)) {
    const BatchRun run(batch);
    const auto answers = run.answers_in(execute(find_device({"cpu"}), run.call()));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto found = entries_.find(question_of(run.trials()[i]));
      if (found == entries_.end()) continue;
      asked.insert(found->first);
      if (auto difference = find_difference(found->second, run.trials()[i], answers[i])) {
        differences.push_back(std::move(*difference));
      }
    }
  }
  for (const auto& [question, entry] : entries_) {
    if (asked.contains(question)) continue;
    differences.push_back(fmt::format(
        "{} was recorded with other code, inputs or leeway than any form has now; record again, "
        "or remove the line {:016x} and lower the count of forms",
        entry.opcode, question));
  }
  return differences;
}

}  // namespace kc::isa
