// The instructions that work on one lane's registers.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "warp.hpp"

namespace txs::on_host::ptx {
namespace {

template <typename T> constexpr unsigned widthOf = 8 * sizeof(T);
/// In which sums and products wrap.
template <typename T>
using Wrapping = std::conditional_t<std::is_floating_point_v<T>, T,
                                    std::conditional_t<sizeof(T) == 8, u64, u32>>;
template <typename T>
using Doubled = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 2, s32, std::conditional_t<sizeof(T) == 4, s64, __int128_t>>,
    std::conditional_t<sizeof(T) == 2, u32, std::conditional_t<sizeof(T) == 4, u64, __uint128_t>>>;

/// Makes a Form of a function of one lane's operands and the form's option.
template <typename Function, typename Signature = decltype(&Function::operator())> struct Lanewise;

template <typename Function, typename Out, typename... In>
struct Lanewise<Function, Out (Function::*)(unsigned, In...) const> {
    static constexpr unsigned operands = 1 + sizeof...(In);

    static void execute(const Instruction& instruction, Warp& warp) {
        run(instruction, warp, std::index_sequence_for<In...>{});
    }

    // Every lane is computed, which the compiler can vectorise, so no function may trap.
    template <std::size_t... Index>
    static void run(const Instruction& instruction, Warp& warp, std::index_sequence<Index...>) {
        const std::array<const Register*, sizeof...(In)> in{&warp.at(instruction, 1 + Index)...};
        const unsigned option = instruction.form.option;
        Register result;
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const u64 bits = bitsOf(Function{}(option, in[Index]->template get<In>(lane)...));
            result.low[lane] = static_cast<u32>(bits);
            if constexpr (sizeof(Out) == 8) {
                result.high[lane] = static_cast<u32>(bits >> 32);
            }
        }
        warp.write(warp.at(instruction, 0), result, sizeof(Out) == 8);
    }
};

template <typename Function>
void define(Forms& forms, const std::string& opcode, Function, unsigned option = 0,
            Role role = Role::Work) {
    forms[opcode] = {Lanewise<Function>::execute, Lanewise<Function>::operands, option, role};
}

template <typename T> T shiftedRight(T value, u32 count) {
    const T sign = std::cmp_less(value, 0) ? static_cast<T>(-1) : T{0};
    return count < widthOf<T> ? static_cast<T>(value >> count) : sign;
}

template <typename T> T bitField(T value, u32 start, u32 length) {
    using Unsigned = std::make_unsigned_t<T>;
    start &= 255;
    length = std::min(length & 255, widthOf<T>);
    const auto top = static_cast<Unsigned>(shiftedRight(value, start));
    return length == 0 ? T{0}
                       : static_cast<T>(static_cast<T>(top << (widthOf<T> - length)) >>
                                        (widthOf<T> - length));
}

/// A card gives some value, and does not trap.
template <typename T> bool divides(T value, T divisor) {
    return divisor != 0 && (std::is_unsigned_v<T> || divisor != static_cast<T>(-1) ||
                            value != std::numeric_limits<T>::min());
}

template <typename T> void addSignedOrUnsigned(Forms& forms) {
    using W = Wrapping<T>;
    using D = Doubled<T>;
    const std::string type = "." + suffixOf<T>();
    const auto add = [&](const char* name, auto function) { define(forms, name + type, function); };
    add("add", [](unsigned, W a, W b) { return a + b; });
    add("sub", [](unsigned, W a, W b) { return a - b; });
    add("neg", [](unsigned, W a) { return 0 - a; });
    add("mul.lo", [](unsigned, W a, W b) { return a * b; });
    add("mad.lo", [](unsigned, W a, W b, W c) { return a * b + c; });
    add("mul.hi", [](unsigned, T a, T b) { return static_cast<T>(D{a} * b >> widthOf<T>); });
    add("div", [](unsigned, T a, T b) { return static_cast<T>(divides(a, b) ? a / b : ~T{0}); });
    add("rem", [](unsigned, T a, T b) { return static_cast<T>(divides(a, b) ? a % b : ~T{0}); });
    add("min", [](unsigned, T a, T b) { return a < b ? a : b; });
    add("max", [](unsigned, T a, T b) { return a < b ? b : a; });
    add("shr", [](unsigned, T a, u32 count) { return shiftedRight(a, count); });
    if constexpr (std::is_signed_v<T>) {
        add("abs", [](unsigned, T a) { return a < 0 ? 0 - static_cast<W>(a) : static_cast<W>(a); });
    }
    if constexpr (sizeof(T) < 8) {
        add("mul.wide", [](unsigned, T a, T b) { return static_cast<D>(D{a} * b); });
    }
    if constexpr (sizeof(T) > 2) {
        add("bfe", [](unsigned, T a, u32 start, u32 length) { return bitField(a, start, length); });
    }
}

enum Carrying : unsigned { subtracts = 1, takesCarry = 2, givesCarry = 4 };

/// One limb of a sum or a difference of wider integers.
template <typename T> void addLimbs(const Instruction& instruction, Warp& warp) {
    const unsigned how = instruction.form.option;
    Register& flag = warp.registers[carryFlag];
    warp.forActive([&](unsigned lane) {
        const __uint128_t a = warp.at(instruction, 1).get<T>(lane);
        const __uint128_t b = __uint128_t{warp.at(instruction, 2).get<T>(lane)} +
                              ((how & takesCarry) != 0 ? flag.low[lane] : 0);
        const __uint128_t result = (how & subtracts) != 0 ? a - b : a + b;
        warp.at(instruction, 0).set(lane, static_cast<T>(result));
        if ((how & givesCarry) != 0) {
            flag.set(lane, result >> widthOf<T> != 0 ? 1 : 0);
        }
    });
}

template <typename T> void addCarries(Forms& forms) {
    const std::pair<std::string, unsigned> kinds[]{
        {".cc.", givesCarry}, {"c.", takesCarry}, {"c.cc.", takesCarry | givesCarry}};
    for (const auto& [kind, how] : kinds) {
        const std::string ending = kind + suffixOf<T>();
        forms["add" + ending] = {addLimbs<std::make_unsigned_t<T>>, 3, how};
        forms["sub" + ending] = {addLimbs<std::make_unsigned_t<T>>, 3, how | subtracts};
    }
}

template <typename T> void addLogic(Forms& forms, const std::string& type) {
    define(forms, "and" + type, [](unsigned, T a, T b) { return a & b; });
    define(forms, "or" + type, [](unsigned, T a, T b) { return a | b; });
    define(forms, "xor" + type, [](unsigned, T a, T b) { return a ^ b; });
    define(forms, "not" + type, [](unsigned, T a) { return ~a; });
    define(
        forms, "mov" + type, [](unsigned, T a) { return a; }, 0, Role::Copy);
    define(forms, "selp" + type, [](unsigned, T a, T b, bool first) { return first ? a : b; });
}

template <typename T> void addBitwise(Forms& forms) {
    using W = Wrapping<T>;
    const std::string bits = std::to_string(widthOf<T>);
    for (const char* kind : {".b", ".u", ".s", ".f"}) {
        addLogic<W>(forms, kind + bits);
    }
    const std::string type = ".b" + bits;
    define(forms, "shl" + type,
           [](unsigned, W a, u32 count) { return count < widthOf<T> ? a << count : 0; });
    forms["shr" + type] = forms.at("shr.u" + bits);
    define(forms, "popc" + type, [](unsigned, T a) { return std::popcount(a); });
    define(forms, "clz" + type, [](unsigned, T a) { return std::countl_zero(a); });
    define(forms, "bfi" + type, [](unsigned, W field, W into, u32 start, u32 length) {
        const W ones = length >= widthOf<W> ? ~W{0} : (W{1} << length) - 1;
        return start >= widthOf<W> ? into : (into & ~(ones << start)) | (field & ones) << start;
    });
}

/// Only those that round to nearest: the kernels have no others, so as to equal the CPU.
template <typename T> void addFloats(Forms& forms) {
    const std::string type = "." + suffixOf<T>();
    const auto add = [&](const char* name, auto function) { define(forms, name + type, function); };
    add("add.rn", [](unsigned, T a, T b) { return a + b; });
    add("sub.rn", [](unsigned, T a, T b) { return a - b; });
    add("mul.rn", [](unsigned, T a, T b) { return a * b; });
    add("div.rn", [](unsigned, T a, T b) { return a / b; });
    add("fma.rn", [](unsigned, T a, T b, T c) { return std::fma(a, b, c); });
    add("rcp.rn", [](unsigned, T a) { return 1 / a; });
    add("sqrt.rn", [](unsigned, T a) { return std::sqrt(a); });
    add("neg", [](unsigned, T a) { return -a; });
    add("abs", [](unsigned, T a) { return std::fabs(a); });
    add("min", [](unsigned, T a, T b) { return std::fmin(a, b); });
    add("max", [](unsigned, T a, T b) { return std::fmax(a, b); });
    add("copysign", [](unsigned, T sign, T a) { return std::copysign(a, sign); });
}

template <typename T> void addComparisons(Forms& forms) {
    enum : unsigned { less = 1, equal = 2, greater = 4, unordered = 8 };
    const auto holds = [](unsigned wanted, T a, T b) {
        return ((a < b ? less : a == b ? equal : a > b ? greater : unordered) & wanted) != 0;
    };
    const std::string type = "." + suffixOf<T>();
    const std::pair<std::string, unsigned> relations[]{
        {"setp.eq", equal},        {"setp.ne", less | greater}, {"setp.lt", less},
        {"setp.le", less | equal}, {"setp.gt", greater},        {"setp.ge", greater | equal}};
    for (const auto& [name, wanted] : relations) {
        define(forms, name + type, holds, wanted);
        if constexpr (std::is_floating_point_v<T>) {
            define(forms, (name + 'u').append(type), holds, wanted | unordered);
        } else if constexpr (std::is_unsigned_v<T>) {
            define(forms, name + ".b" + std::to_string(widthOf<T>), holds, wanted);
        }
    }
    if constexpr (std::is_floating_point_v<T>) {
        define(forms, "setp.nan" + type, holds, unordered);
        define(forms, "setp.num" + type, holds, less | equal | greater);
    }
}

enum Rounding : unsigned { toNearest, toZero, downwards, upwards };

template <typename T> T rounded(T value, unsigned rounding) {
    return rounding == toNearest   ? std::nearbyint(value)
           : rounding == toZero    ? std::trunc(value)
           : rounding == downwards ? std::floor(value)
                                   : std::ceil(value);
}

template <typename To, typename From> To saturated(From value) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) {
        const bool topBit = sizeof(To) == 8 || sizeof(From) == 8;
        return topBit ? static_cast<To>(u64{1} << (widthOf<To> - 1)) : To{0};
    }
    return value <= static_cast<From>(Limits::min())   ? Limits::min()
           : value >= static_cast<From>(Limits::max()) ? Limits::max()
                                                       : static_cast<To>(value);
}

template <typename To, typename From> void addConversion(Forms& forms) {
    const std::string types = "." + suffixOf<To>() + "." + suffixOf<From>();
    constexpr bool toFloat = std::is_floating_point_v<To>;
    constexpr bool fromFloat = std::is_floating_point_v<From>;
    if constexpr (fromFloat && (!toFloat || std::is_same_v<To, From>)) {
        const auto convert = [](unsigned rounding, From a) {
            if constexpr (toFloat) {
                return rounded(a, rounding);
            } else {
                return saturated<To>(rounded(a, rounding));
            }
        };
        define(forms, "cvt.rni" + types, convert, toNearest);
        define(forms, "cvt.rzi" + types, convert, toZero);
        define(forms, "cvt.rmi" + types, convert, downwards);
        define(forms, "cvt.rpi" + types, convert, upwards);
    } else {
        const bool exact = !toFloat || (fromFloat && sizeof(To) > sizeof(From));
        // A narrower integer is the low part of its register.
        const bool copy = !toFloat && sizeof(To) <= sizeof(From);
        define(
            forms, (exact ? "cvt" : "cvt.rn") + types,
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number.
            [](unsigned, From a) { return static_cast<To>(a); }, 0, copy ? Role::Copy : Role::Work);
    }
}

void addByteWork(Forms& forms) {
    define(forms, "dp4a.u32.u32", [](unsigned, u32 a, u32 b, u32 sum) {
        for (unsigned shift = 0; shift < 32; shift += 8) {
            sum += (a >> shift & 255) * (b >> shift & 255);
        }
        return sum;
    });
    define(forms, "prmt.b32", [](unsigned, u32 low, u32 high, u32 choices) {
        u32 result = 0;
        for (unsigned place = 0; place < 4; ++place, choices >>= 4) {
            const auto byte = static_cast<u32>((u64{high} << 32 | low) >> 8 * (choices & 7)) & 255;
            result |= ((choices & 8) != 0 ? (byte >> 7) * 255 : byte) << 8 * place;
        }
        return result;
    });
    define(forms, "brev.b32", [](unsigned, u32 a) {
        u32 reversed = 0;
        for (unsigned bit = 0; bit < 32; ++bit) {
            reversed |= (a >> bit & 1) << (31 - bit);
        }
        return reversed;
    });
    const auto funnelLeft = [](unsigned clamp, u32 low, u32 high, u32 count) {
        count = clamp != 0 ? std::min(count, 32U) : count % 32;
        return static_cast<u32>((u64{high} << 32 | low) << count >> 32);
    };
    const auto funnelRight = [](unsigned clamp, u32 low, u32 high, u32 count) {
        count = clamp != 0 ? std::min(count, 32U) : count % 32;
        return static_cast<u32>((u64{high} << 32 | low) >> count);
    };
    define(forms, "shf.l.wrap.b32", funnelLeft);
    define(forms, "shf.l.clamp.b32", funnelLeft, 1);
    define(forms, "shf.r.wrap.b32", funnelRight);
    define(forms, "shf.r.clamp.b32", funnelRight, 1);
}

/// A `mov` between a register and a vector of its two halves.
template <typename Whole, typename Half> void addPacking(Forms& forms) {
    const std::string opcode = "mov.b" + std::to_string(widthOf<Whole>);
    define(
        forms, opcode + " pack",
        [](unsigned, Half low, Half high) { return Whole{high} << widthOf<Half> | low; }, 0,
        Role::Copy);
    const auto unpack = [](const Instruction& instruction, Warp& warp) {
        warp.forActive([&](unsigned lane) {
            const auto whole = warp.at(instruction, 2).get<Whole>(lane);
            warp.at(instruction, 0).set(lane, static_cast<Half>(whole));
            warp.at(instruction, 1).set(lane, whole >> widthOf<Half>);
        });
    };
    forms[opcode + " unpack"] = {unpack, 3, 0, Role::Copy};
}

} // namespace

void addArithmetic(Forms& forms) {
    forTypes<u16, u32, u64, s16, s32, s64>([&]<typename T>(T) {
        addSignedOrUnsigned<T>(forms);
        addComparisons<T>(forms);
    });
    forTypes<u16, u32, u64>([&]<typename T>(T) { addBitwise<T>(forms); });
    forTypes<u32, u64, s32, s64>([&]<typename T>(T) { addCarries<T>(forms); });
    addLogic<u32>(forms, ".pred");
    forTypes<float, double>([&]<typename T>(T) {
        addFloats<T>(forms);
        addComparisons<T>(forms);
    });
    forTypes<u8, u16, u32, u64, s8, s16, s32, s64, float, double>([&]<typename To>(To) {
        forTypes<u8, u16, u32, u64, s8, s16, s32, s64, float, double>(
            [&]<typename From>(From) { addConversion<To, From>(forms); });
    });
    // A card's are within 2 in the last place.
    define(forms, "ex2.approx.f32", [](unsigned, float a) { return std::exp2(a); });
    define(forms, "lg2.approx.f32", [](unsigned, float a) { return std::log2(a); });
    addByteWork(forms);
    addPacking<u32, u16>(forms);
    addPacking<u64, u32>(forms);
}

} // namespace txs::on_host::ptx
