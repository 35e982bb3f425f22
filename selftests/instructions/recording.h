#pragma once

#include <map>
#include <string>

#include "selftests/instructions/trial.h"

namespace kc::isa {

/// What one device answered for one family of forms.
///
/// The answers would fill hundreds of megabytes, so each form has a line with a hash of the
/// question, a hash of the answers, and its opcode. An answer that the ISA leaves open is hashed as
/// "allowed" if it is. The first few answers that are not the oracle's own follow in full, as
/// `NUMBER=BITS`, mistakes first.
class Recording {
 public:
  struct Origin {
    std::string backend;
    std::string card;
    std::string driver;
    std::string family;
  };

  explicit Recording(Origin origin) : origin_(std::move(origin)) {}
  /// Throws `Error`, naming the line, on a file that it cannot read.
  static Recording read(const std::string& path);

  const Origin& origin() const { return origin_; }
  void add(const Trial& trial, const std::vector<Bits>& answers);
  /// Writes `CARD-DRIVER/FAMILY.txt` under `folder`, and returns its path.
  std::string write(const std::string& folder) const;

  /// Where cpu's answers differ from the recorded ones, and each recorded form that is no longer
  /// among `forms`. Forms that were added since are passed over.
  std::vector<std::string> replay(std::span<const Form> forms) const;

 private:
  struct Entry {
    std::uint32_t digest = 0;
    std::string opcode;
    std::map<std::size_t, Bits> notable;
  };

  std::optional<std::string> find_difference(const Entry& entry, const Trial& trial,
                                             const std::vector<Bits>& answers) const;

  Origin origin_;
  std::map<std::uint64_t, Entry> entries_;  ///< By the hash of the question.
};

}  // namespace kc::isa
