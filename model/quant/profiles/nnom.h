#pragma once

#include "model/program/program.h"
#include "model/quant/profiles/profile.h"

#include <span>

/// What NNoM 0.4.3 can express, for the planner, the simulator and the exporter.
namespace binpoint::nnom {

/// Of every sigmoid, tanh, softmax and recurrent layer.
inline constexpr QFormat unitFormat{8, 7};
/// NNoM's sigmoid and tanh tables have a step of 2^-4 and span -8 to 8.
inline constexpr int tableFraction = 4;

std::unique_ptr<ProfileRules> makeRules();

/// Turns natively lowered arithmetic into NNoM's: 8-bit biases, its tables, and merges that align to the coarser
/// operand.
void adaptArithmetic(Program& program, const Calibration& calibration, const Settings& settings);

/// NNoM's dense layer takes one row, and gives the wrong biases to units past the last whole band of four.
bool runsAsConvolution(const Node& dense);

/// An average Pool or a Mean.
bool isAverage(const Node& node);

/// Sigmoid, tanh and NNoM's hard sigmoid.
bool isSquashing(const Node& node);
/// Whether NNoM's own activation computes this Unary from an operand in that format.
bool hasActivation(const Node& node, QFormat operand);
/// A leaky ReLU's slope in 128ths.
int leakySlope(const Curve& curve);

/// Which operand of a Binary is a constant, if one is.
std::optional<int> constantOperand(const Graph& graph, const Node& node);

/// The fraction bits of the exact result of an addition, subtraction or multiplication; nothing for other nodes.
std::optional<int> exactFraction(const Graph& graph, const Node& node, int fractionA, int fractionB);

/// The least left shift that brings 8-bit integers to the size of these biases.
int biasShift(std::span<const std::int64_t> biases);

} // namespace binpoint::nnom
