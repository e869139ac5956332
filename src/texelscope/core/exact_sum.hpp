#pragma once

#include <vector>

namespace txs {

/// A sum of finite doubles that is never rounded, and so does not depend on their order.
/// It is Shewchuk's expansion: a few doubles that have no bit position in common.
class ExactSum {
public:
    void add(double value);
    void add(const ExactSum& other);
    void addProduct(double first, double second);
    void addProduct(double first, double second, double third);

    /// The nearest double.
    [[nodiscard]] double value() const;
    /// Doubles that add up to it, largest first. Equal sums give equal terms.
    [[nodiscard]] std::vector<double> terms() const;
    bool operator==(const ExactSum& other) const { return terms() == other.terms(); }

private:
    /// Smallest first, and none is zero.
    std::vector<double> parts_;
};

} // namespace txs
