#include "core/exact_sum.hpp"

#include <cmath>
#include <cstddef>

namespace txs {
namespace {

/// What rounding took from `sum`, which is first + second.
double lostInSum(double first, double second, double sum) {
    const double secondAsAdded = sum - first;
    return (first - (sum - secondAsAdded)) + (second - secondAsAdded);
}

} // namespace

void ExactSum::add(double value) {
    std::size_t kept = 0;
    for (const double part : parts_) {
        const double sum = value + part;
        if (const double lost = lostInSum(value, part, sum); lost != 0) {
            parts_[kept++] = lost;
        }
        value = sum;
    }
    parts_.resize(kept);
    if (value != 0) {
        parts_.push_back(value);
    }
}

void ExactSum::add(const ExactSum& other) {
    // A copy, since `other` may be this.
    for (const double part : std::vector(other.parts_)) {
        add(part);
    }
}

void ExactSum::addProduct(double first, double second) {
    const double product = first * second;
    add(std::fma(first, second, -product));
    add(product);
}

void ExactSum::addProduct(double first, double second, double third) {
    const double product = first * second;
    addProduct(std::fma(first, second, -product), third);
    addProduct(product, third);
}

double ExactSum::value() const {
    double total = 0;
    for (std::size_t index = parts_.size(); index-- > 0;) {
        const double sum = total + parts_[index];
        const double lost = lostInSum(total, parts_[index], sum);
        if (lost != 0) {
            // What looked like a tie is none if the smaller parts lean the same way.
            const double beyond = sum + 2 * lost;
            const bool leans = index > 0 && (parts_[index - 1] < 0) == (lost < 0);
            return leans && beyond - sum == 2 * lost ? beyond : sum;
        }
        total = sum;
    }
    return total;
}

std::vector<double> ExactSum::terms() const {
    std::vector<double> found;
    for (ExactSum rest = *this; !rest.parts_.empty(); rest.add(-found.back())) {
        found.push_back(rest.value());
    }
    return found;
}

} // namespace txs
