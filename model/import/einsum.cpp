#include "model/import/einsum.h"

#include "model/base/error.h"

#include <algorithm>
#include <set>

namespace binpoint {
namespace {

/// A tensor with a letter for each axis. Digits stand for the axes of an ellipsis, counted from its end.
struct Term {
    NodeId node;
    std::string letters;
};

bool contains(const std::string& letters, char letter)
{
    return letters.find(letter) != std::string::npos;
}

/// Those of the letters that are, or are not, among the others.
std::string filtered(std::string letters, const std::string& others, bool among)
{
    std::erase_if(letters, [&](char letter) { return contains(others, letter) != among; });
    return letters;
}

std::string withEllipsis(std::string letters, std::size_t axes)
{
    const std::string digits = "76543210";
    if (const std::size_t at = letters.find("..."); at != std::string::npos && axes <= digits.size())
        letters.replace(at, 3, digits.substr(digits.size() - axes));
    return letters;
}

Shape lengths(const Builder& builder, const Term& term, const std::string& letters)
{
    Shape shape;
    for (const char letter : letters)
        shape.push_back(builder.shape(term.node)[term.letters.find(letter)]);
    return shape;
}

/// Sums over every axis but those of the letters, and puts these in that order.
Term arranged(Builder& builder, Term term, const std::string& letters)
{
    std::vector<int> summed;
    for (const char letter : filtered(term.letters, letters, false))
        summed.push_back(static_cast<int>(term.letters.find(letter)));
    if (!summed.empty())
        term = {builder.reduce(op::Reduce::Kind::Sum, term.node, summed, false), filtered(term.letters, letters, true)};
    std::vector<int> order;
    for (const char letter : letters)
        order.push_back(static_cast<int>(term.letters.find(letter)));
    return {builder.transpose(term.node, order), letters};
}

/// The product of two terms, summed over the letters that are not needed later.
Term contracted(Builder& builder, const Term& a, const Term& b, const std::string& needed)
{
    const std::string shared = filtered(a.letters, b.letters, true);
    const std::string batch = filtered(shared, needed, true);
    const std::string inner = filtered(shared, needed, false);
    const std::string rows = filtered(filtered(a.letters, shared, false), needed, true);
    const std::string columns = filtered(filtered(b.letters, shared, false), needed, true);
    const auto size = [&](const Term& term, const std::string& letters) {
        return static_cast<int>(elementCount(lengths(builder, term, letters)));
    };
    const Shape rowAxes = batch.empty() && !rows.empty() ? lengths(builder, a, rows) : Shape{size(a, rows)};
    const Shape left = concatenated({lengths(builder, a, batch), rowAxes, {size(a, inner)}});
    const Shape right = concatenated({lengths(builder, b, batch), {size(b, inner), size(b, columns)}});
    const NodeId first = builder.reshape(arranged(builder, a, batch + rows + inner).node, left);
    const NodeId second = builder.reshape(arranged(builder, b, batch + inner + columns).node, right);

    const Shape shape = concatenated({broadcastShapes(lengths(builder, a, batch), lengths(builder, b, batch)),
                                      lengths(builder, a, rows), lengths(builder, b, columns)});
    return {builder.reshape(builder.matMul(first, second), shape), batch + rows + columns};
}

bool isUnique(const std::string& letters)
{
    return std::set(letters.begin(), letters.end()).size() == letters.size();
}

std::vector<Term> parseTerms(const Builder& builder, std::string list, const std::vector<NodeId>& operands)
{
    if (std::ranges::count(list, ',') + 1 != std::ssize(operands))
        refuse("its equation does not have {} operands", operands.size());
    std::vector<Term> terms;
    for (const NodeId operand : operands) {
        const std::string written = list.substr(0, list.find(','));
        list.erase(0, written.size() + 1);
        const std::string letters = withEllipsis(written, builder.rank(operand) + 3 - written.size());
        if (std::ssize(letters) != builder.rank(operand))
            refuse("'{}' in its equation does not fit an operand of {}", written, describe(builder.shape(operand)));
        if (!isUnique(letters))
            refuse("Einsum of a diagonal ('{}') is not supported", written);
        terms.push_back({operand, letters});
    }
    return terms;
}

/// Without an arrow, the result has the ellipsis and then the letters that occur once, sorted.
std::string resultLetters(const std::vector<Term>& terms, const std::optional<std::string>& written)
{
    std::string all;
    for (const Term& term : terms)
        all += term.letters;
    std::string once = "...";
    std::size_t ellipsisAxes = 0;
    for (const char letter : std::set(all.begin(), all.end())) {
        if (letter >= '0' && letter <= '9')
            ++ellipsisAxes;
        else if (std::ranges::count(all, letter) == 1)
            once += letter;
    }
    std::string letters = withEllipsis(written.value_or(once), ellipsisAxes);
    if (!isUnique(letters) || !filtered(letters, all, false).empty())
        refuse("the result '{}' of its equation does not fit the operands", written.value_or(once));
    return letters;
}

} // namespace

NodeId einsum(Builder& builder, std::string equation, const std::vector<NodeId>& operands)
{
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    const std::vector<Term> terms = parseTerms(builder, equation.substr(0, arrow), operands);
    const std::string result =
        resultLetters(terms, arrow == std::string::npos ? std::nullopt : std::optional(equation.substr(arrow + 2)));
    Term product = terms[0];
    for (std::size_t i = 1; i < terms.size(); ++i) {
        std::string needed = result;
        for (std::size_t later = i + 1; later < terms.size(); ++later)
            needed += terms[later].letters;
        // Weights go on the right, where they make a dense layer.
        product = builder.isConstant(product.node) ? contracted(builder, terms[i], product, needed)
                                                   : contracted(builder, product, terms[i], needed);
    }
    return arranged(builder, product, result).node;
}

} // namespace binpoint
