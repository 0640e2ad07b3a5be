// Prints two tables that Paddle's library holds and its Python API does not show: each PIR op's
// signature, and the translator's legacy names. A row is a line of fields, with tabs between them.

#include <fstream>

#include "paddle/fluid/ir_adaptor/translator/op_compat_info.h"
#include "paddle/fluid/pir/dialect/operator/interface/op_yaml_info.h"
#include "paddle/pir/include/core/ir_context.h"

namespace {

template <class... Fields>
void Row(std::ostream& out, const char* table, const Fields&... fields) {
  out << table;
  ((out << '\t' << fields), ...);
  out << '\n';
}

void PrintOps(std::ostream& out) {
  using Interface = paddle::dialect::OpYamlInfoInterface;
  for (const auto& [name, info] : pir::IrContext::Instance()->registered_op_info_map()) {
    auto* interface = info.GetInterfaceImpl<Interface>();
    Row(out, "op", name, interface != nullptr);
    if (!interface) continue;
    auto [operands, attributes, results, run_time, origin] = interface->get_op_info_(name);
    for (const auto& each : operands) {
      Row(out, "operand", name, each.name, each.type_name, each.optional, each.with_grad_semantic);
    }
    for (const auto& each : attributes) {
      Row(out, "attribute", name, each.name, each.type_name, each.data_type);
    }
    for (const auto& each : results) {
      Row(out, "result", name, each.name, each.type_name, each.optional, each.intermediate);
    }
    for (const auto& [result, operand] : run_time.inplace) {
      Row(out, "in_place", name, result, operand);
    }
  }
}

void PrintNames(std::ostream& out) {
  const auto& names = paddle::translator::OpNameNormalizer::instance();
  for (const auto& [legacy, pir] : names.GetOpNameMappings()) Row(out, "renamed", legacy, pir);
  for (const auto& [op, arguments] : names.GetOpArgNameMappings()) {
    for (const auto& [pir, legacy] : arguments) Row(out, "spelling", op, pir, legacy);
  }
  for (const auto& [op, attributes] : names.GetOpMutableAttributeInfos()) {
    for (const auto& [attribute, slots] : attributes) {
      for (const auto& slot : slots) Row(out, "override", op, attribute, slot);
    }
  }
}

}  // namespace

extern "C" void print_tables(const char* path) {
  std::ofstream out(path);
  PrintOps(out);
  PrintNames(out);
}
