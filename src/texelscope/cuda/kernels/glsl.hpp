#pragma once

#include <type_traits>

// GLSL's vectors and functions, for the filters' files. A function takes vectors or scalars alike.
//
//   abs sign floor ceil trunc round roundEven fract mod min max clamp mix step fma
//   sqrt inversesqrt pow exp exp2 log log2 dot length distance isnan isinf
//   lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not
//   floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat findMSB findLSB bitCount

namespace txs::cuda::glsl {

using uint = unsigned;

template <typename T, int N> struct Vec;

/// 0 for a scalar.
template <typename T> inline constexpr int lanesOf = 0;
template <typename T, int N> inline constexpr int lanesOf<Vec<T, N>> = N;

template <int Lane, typename T> constexpr auto laneOf(const T& value) {
    if constexpr (lanesOf<T> == 0) {
        return value;
    } else {
        return Lane == 0 ? value.x : Lane == 1 ? value.y : Lane == 2 ? value.z : value.w;
    }
}

/// The lanes are named and not an array, which keeps them in registers. Those past N are zero.
template <typename T, int N> struct Vec {
    T x{}, y{}, z{}, w{};

    constexpr Vec() = default;
    template <typename U, int M>
    constexpr explicit(M != N || !std::is_same_v<std::common_type_t<T, U>, T>) Vec(Vec<U, M> other)
        : x(static_cast<T>(other.x)), y(static_cast<T>(other.y)),
          z(N > 2 ? static_cast<T>(other.z) : T{}), w(N > 3 ? static_cast<T>(other.w) : T{}) {}
    template <typename U>
    requires(lanesOf<U> == 0) constexpr explicit Vec(U all)
        : Vec(Vec<U, 4>::of(all, all, all, all)) {}
    template <typename First, typename Second, typename... Rest>
    constexpr Vec(First first, Second second, Rest... rest) {
        put<0>(first, second, rest...);
    }

    static constexpr Vec of(T a, T b, T c, T d) {
        Vec made;
        made.x = a, made.y = b, made.z = c, made.w = d;
        return made;
    }

    constexpr T operator[](int i) const { return i == 0 ? +x : i == 1 ? +y : i == 2 ? +z : +w; }
    constexpr T& operator[](int i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    friend constexpr bool operator==(Vec a, Vec b) {
        return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
    }

    /// A swizzle. It is const so that an assignment to it does not compile.
    template <char... Names> [[nodiscard]] constexpr const Vec<T, sizeof...(Names)> pick() const {
        return {laneOf<(Names == 'x' || Names == 'r'   ? 0
                        : Names == 'y' || Names == 'g' ? 1
                        : Names == 'z' || Names == 'b' ? 2
                                                       : 3)>(*this)...};
    }

private:
    template <int At, typename First, typename... Rest>
    constexpr void put(First first, Rest... rest) {
        constexpr int count = lanesOf<First> == 0 ? 1 : lanesOf<First>;
        if constexpr (count > 1) {
            if constexpr (count == 2) {
                put<At>(first.x, first.y, rest...);
            } else if constexpr (count == 3) {
                put<At>(first.x, first.y, first.z, rest...);
            } else {
                put<At>(first.x, first.y, first.z, first.w, rest...);
            }
        } else {
            if constexpr (At < N) {
                (At == 0 ? x : At == 1 ? y : At == 2 ? z : w) = static_cast<T>(first);
            }
            if constexpr (sizeof...(Rest) > 0) {
                put<At + 1>(rest...);
            }
        }
    }
};

#define TXS_VECTORS(prefix, T)                                                                     \
    using prefix##2 = Vec<T, 2>;                                                                   \
    using prefix##3 = Vec<T, 3>;                                                                   \
    using prefix##4 = Vec<T, 4>;
TXS_VECTORS(vec, float)
TXS_VECTORS(dvec, double)
TXS_VECTORS(ivec, int)
TXS_VECTORS(uvec, uint)
TXS_VECTORS(bvec, bool)
#undef TXS_VECTORS

template <typename... Values> constexpr int mostLanes() {
    int count = 0;
    ((count = lanesOf<Values> > count ? lanesOf<Values> : count), ...);
    return count;
}

template <typename Function, typename... Values>
constexpr auto eachLane(Function function, Values... values) {
    if constexpr (constexpr int count = mostLanes<Values...>(); count == 0) {
        return function(values...);
    } else {
        Vec<decltype(function(laneOf<0>(values)...)), count> result;
        result.x = function(laneOf<0>(values)...);
        result.y = function(laneOf<1>(values)...);
        if constexpr (count > 2) {
            result.z = function(laneOf<2>(values)...);
        }
        if constexpr (count > 3) {
            result.w = function(laneOf<3>(values)...);
        }
        return result;
    }
}

/// C++ converts the lanes of two kinds as GLSL does.
template <typename... Values> using Common = std::common_type_t<decltype(laneOf<0>(Values{}))...>;

// NOLINTBEGIN(bugprone-macro-parentheses): they are operators, names and whole expressions.
#define TXS_OPERATOR(op, Lane)                                                                     \
    template <typename A, typename B>                                                              \
    requires(lanesOf<A> + lanesOf<B> > 0) constexpr auto operator op(A left, B right) {            \
        using Both [[maybe_unused]] = Common<A, B>;                                                \
        return eachLane([](auto a, auto b) { return Lane(a) op Lane(b); }, left, right);           \
    }                                                                                              \
    template <typename T, int N, typename B>                                                       \
    constexpr Vec<T, N>& operator op##=(Vec<T, N>& left, B right) {                                \
        return left = left op right;                                                               \
    }
TXS_OPERATOR(+, static_cast<Both>)
TXS_OPERATOR(-, static_cast<Both>)
TXS_OPERATOR(*, static_cast<Both>)
TXS_OPERATOR(/, static_cast<Both>)
TXS_OPERATOR(%, static_cast<Both>)
TXS_OPERATOR(&, static_cast<Both>)
TXS_OPERATOR(|, static_cast<Both>)
TXS_OPERATOR(^, static_cast<Both>)
TXS_OPERATOR(<<, +)
TXS_OPERATOR(>>, +)
#undef TXS_OPERATOR

template <typename T, int N> constexpr Vec<T, N> operator-(Vec<T, N> value) {
    return eachLane([](T a) { return -a; }, value);
}
template <typename T, int N> constexpr Vec<T, N> operator~(Vec<T, N> value) {
    return eachLane([](T a) { return ~a; }, value);
}
template <int N> constexpr Vec<bool, N> operator!(Vec<bool, N> value) {
    return eachLane([](bool a) { return !a; }, value);
}

// A card's are within 2 in the last place, as GL's are.
#ifdef __CUDA_ARCH__
#define TXS_EXP2 __nvvm_ex2_approx_f
#define TXS_LOG2 __nvvm_lg2_approx_f
#else
#define TXS_EXP2 __builtin_exp2f
#define TXS_LOG2 __builtin_log2f
#endif

#define TXS_OF_ONE(name, expression)                                                               \
    template <typename A> auto name(A value) {                                                     \
        return eachLane([]<typename T>(T a) { return expression; }, value);                        \
    }
#define TXS_OF_TWO(name, expression)                                                               \
    template <typename A, typename B> auto name(A left, B right) {                                 \
        using T = Common<A, B>;                                                                    \
        return eachLane([](T a, T b) { return expression; }, left, right);                         \
    }
/// The builtin for T, which is exact.
#define TXS_REAL(builtin, ...)                                                                     \
    (sizeof(T) == sizeof(double)                                                                   \
         ? static_cast<T>(__builtin_##builtin(__VA_ARGS__))                                        \
         : static_cast<T>(                                                                         \
               floats([](auto... f) { return __builtin_##builtin##f(f...); }, __VA_ARGS__)))

template <typename Function, typename... Values> float floats(Function function, Values... values) {
    return function(static_cast<float>(values)...);
}

template <typename T> T lesser(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return TXS_REAL(fmin, a, b);
    } else {
        return b < a ? b : a;
    }
}
template <typename T> T greater(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        return TXS_REAL(fmax, a, b);
    } else {
        return a < b ? b : a;
    }
}
template <typename T> T magnitude(T a) {
    if constexpr (std::is_floating_point_v<T>) {
        return TXS_REAL(fabs, a);
    } else {
        return a < 0 ? -a : a;
    }
}

TXS_OF_ONE(abs, magnitude(a))
TXS_OF_ONE(sign, static_cast<T>((a > 0) - (a < 0)))
TXS_OF_ONE(floor, TXS_REAL(floor, a))
TXS_OF_ONE(ceil, TXS_REAL(ceil, a))
TXS_OF_ONE(trunc, TXS_REAL(trunc, a))
TXS_OF_ONE(roundEven, TXS_REAL(rint, a))
TXS_OF_ONE(round, roundEven(a))
TXS_OF_ONE(fract, a - floor(a))
TXS_OF_ONE(sqrt, TXS_REAL(sqrt, a))
TXS_OF_ONE(inversesqrt, 1 / sqrt(a))
TXS_OF_ONE(exp2, TXS_EXP2(a))
TXS_OF_ONE(log2, TXS_LOG2(a))
TXS_OF_ONE(exp, TXS_EXP2(a * 1.44269504F))
TXS_OF_ONE(log, TXS_LOG2(a) * 0.693147181F)
TXS_OF_ONE(isnan, __builtin_isnan(a) != 0)
TXS_OF_ONE(isinf, __builtin_isinf(a) != 0)
TXS_OF_ONE(floatBitsToInt, __builtin_bit_cast(int, a))
TXS_OF_ONE(floatBitsToUint, __builtin_bit_cast(uint, a))
TXS_OF_ONE(intBitsToFloat, __builtin_bit_cast(float, a))
TXS_OF_ONE(uintBitsToFloat, __builtin_bit_cast(float, a))
TXS_OF_ONE(bitCount, __builtin_popcount(static_cast<uint>(a)))
TXS_OF_ONE(findLSB, a == 0 ? -1 : __builtin_ctz(static_cast<uint>(a)))
/// Of a value that is not negative.
TXS_OF_ONE(findMSB, a == 0 ? -1 : 31 - __builtin_clz(static_cast<uint>(a)))

TXS_OF_TWO(min, lesser(a, b))
TXS_OF_TWO(max, greater(a, b))
TXS_OF_TWO(mod, a - b * floor(a / b))
TXS_OF_TWO(step, static_cast<T>(b < a ? 0 : 1))
TXS_OF_TWO(pow, TXS_EXP2(TXS_LOG2(a) * b))
TXS_OF_TWO(lessThan, a < b)
TXS_OF_TWO(lessThanEqual, a <= b)
TXS_OF_TWO(greaterThan, a > b)
TXS_OF_TWO(greaterThanEqual, a >= b)
TXS_OF_TWO(equal, a == b)
TXS_OF_TWO(notEqual, a != b)
// NOLINTEND(bugprone-macro-parentheses)

template <typename A, typename B, typename C> auto clamp(A value, B low, C high) {
    return min(max(value, low), high);
}

template <typename A, typename B, typename C> auto mix(A first, B second, C share) {
    if constexpr (std::is_same_v<Common<C>, bool>) {
        using T = Common<A, B>;
        return eachLane([](T a, T b, bool c) { return c ? b : a; }, first, second, share);
    } else {
        return first * (1 - share) + second * share;
    }
}

template <typename A, typename B, typename C> auto fma(A first, B second, C third) {
    using T = Common<A, B, C>;
    return eachLane([](T a, T b, T c) { return TXS_REAL(fma, a, b, c); }, first, second, third);
}

template <typename T, int N> T dot(Vec<T, N> a, Vec<T, N> b) {
    const Vec<T, N> products = a * b;
    const T two = products.x + products.y;
    return N == 2 ? two : N == 3 ? two + products.z : two + products.z + products.w;
}
template <typename T, int N> T length(Vec<T, N> a) {
    return sqrt(dot(a, a));
}
template <typename T, int N> T distance(Vec<T, N> a, Vec<T, N> b) {
    return length(a - b);
}

template <int N> bool any(Vec<bool, N> a) {
    return a.x || a.y || a.z || a.w;
}
template <int N> bool all(Vec<bool, N> a) {
    return !any(!a);
}

#undef TXS_EXP2
#undef TXS_LOG2
#undef TXS_OF_ONE
#undef TXS_OF_TWO
#undef TXS_REAL

} // namespace txs::cuda::glsl
