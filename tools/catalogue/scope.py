"""The rules that put an op out of scope. None asks whether minigraph has the op."""

import re

from minigraph.migration.catalogue import Rule


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns.split()))


# Talking to other processes, or to a parameter server, and routing tokens to experts among them.
_DISTRIBUTED = _any_of("""
    c_.* p_(send|recv).* partial_(send|recv|allgather) mp_allreduce_sum comm_init_all
    all_(gather|reduce|to_all) alltoall barrier broadcast reduce reduce_scatter dist_concat
    send send_(v2|barrier|and_recv) recv_v2 fetch_barrier .*listen_and_serv fake_init
    distributed_.* (pull|push)_.* dgc.* sync_batch_norm margin_cross_entropy class_center_sample
    global_(gather|scatter) moe.* assign_pos number_count limit_by_capacity random_routing
    prune_gate_by_capacity build_src_rank_and_local_expert_id expand_modality_expert_id
""")
# COO, CSR and SelectedRows tensors.
_SPARSE = _any_of(".*_sp sparse_.* .*_selected_rows")
# Moving data in and out, or about; running other code; and the primitives of 2.x's autodiff, which
# have no kernel.
_PLUMBING = _any_of("""
    feed fetch fetch_v2 data shadow_.* read create_.*_reader (en|de)queue queue_generator
    (load|save)(_combine)? memcpy.* copy_to copy_cross_scope share_(buffer|data|var) delete_var
    coalesce_tensor check_memory_continue depend nop get_places transfer_(dtype|layout)
    onednn_to_paddle_layout (en|dis)able_check_model_nan_inf
    py_func pylayer run_program cuda_graph tensorrt_engine fusion_group ap_.* .*_p
""")
_FOR_ONE_DEVICE = _any_of(".*_xpu npu_.* cudnn_.* .*_float_status (de|re)?quantize")
_FUSION = _any_of("""
    fus(ed|ion)_.* .*attention.* .*attn.* .*gemm.* fp8_.* fast_.* resnet_.* .*_layernorm
    multihead_matmul multi_gru qkv_.* add_group_norm_silu squeeze_excitation_block .*conv.*_bias
""")


def rule_against(name: str, has_cpu_kernel: bool) -> Rule | None:
    """A fusion is one vendor's if only CUDA, an XPU or oneDNN can run it."""
    name = name.removeprefix("pd_op.").rstrip("_")
    applies = {
        Rule.DISTRIBUTED: _DISTRIBUTED.fullmatch(name),
        Rule.SPARSE: _SPARSE.fullmatch(name),
        Rule.PLUMBING: _PLUMBING.fullmatch(name),
        Rule.VENDOR: _FOR_ONE_DEVICE.fullmatch(name)
        or (_FUSION.fullmatch(name) and not has_cpu_kernel),
    }
    return next((rule for rule, does in applies.items() if does), None)
