# Written by `make generated`.

from minigraph.core.dtypes import DType
from minigraph.ir.common.kinds import IntsOrTensors, Numbers
from minigraph.ir.common.operand import Operand
from minigraph.ir.rules import ShapeOf
from minigraph.ops.control.flow_gradients import Region
from minigraph.tracing import Ints

class Legacy:
    class argsort:
        X: Operand
        axis: int
        descending: bool
        stable: bool

    class assign_value:
        shape: Ints
        dtype: DType
        values: Numbers
        bool_values: Numbers
        int32_values: Numbers
        int64_values: Numbers
        fp32_values: Numbers
        fp64_values: Numbers

    class broadcast_tensors:
        X: list[Operand]

    class cast:
        X: Operand
        in_dtype: DType
        out_dtype: DType

    class clip:
        X: Operand
        Min: Operand | None
        Max: Operand | None
        min: float
        max: float

    class conditional_block:
        Cond: Operand
        Input: list[Operand]
        sub_block: Region

    class cumprod:
        X: Operand
        dim: int
        exclusive: bool
        reverse: bool

    class deformable_conv:
        Input: Operand
        Offset: Operand
        Filter: Operand
        Mask: Operand
        strides: Ints
        paddings: Ints
        dilations: Ints
        deformable_groups: int
        groups: int

    class deformable_conv_grad:
        Input: Operand
        Offset: Operand
        Filter: Operand
        Mask: Operand
        Output_GRAD: Operand
        strides: Ints
        paddings: Ints
        dilations: Ints
        deformable_groups: int
        groups: int

    class deformable_conv_v1:
        Input: Operand
        Offset: Operand
        Filter: Operand
        strides: Ints
        paddings: Ints
        dilations: Ints
        deformable_groups: int
        groups: int

    class deformable_conv_v1_grad:
        Input: Operand
        Offset: Operand
        Filter: Operand
        Output_GRAD: Operand
        strides: Ints
        paddings: Ints
        dilations: Ints
        deformable_groups: int
        groups: int

    class einsum:
        Operands: list[Operand]
        equation: str

    class elementwise_add:
        X: Operand
        Y: Operand
        axis: int

    class elementwise_add_grad:
        X: Operand
        Y: Operand
        Out_GRAD: Operand
        axis: int

    class elementwise_floordiv:
        X: Operand
        Y: Operand
        axis: int

    class elementwise_mod:
        X: Operand
        Y: Operand
        axis: int

    class elementwise_pow:
        X: Operand
        Y: Operand
        axis: int

    class expand:
        X: Operand
        ExpandTimes: Operand | None
        expand_times_tensor: list[Operand]
        expand_times: Ints

    class fake_quantize_range_abs_max:
        X: Operand
        InScale: Operand
        Iter: Operand | None
        window_size: int
        bit_length: int
        is_test: bool
        round_type: int

    class fill_constant:
        ValueTensor: Operand | None
        ShapeTensor: Operand | None
        ShapeTensorList: list[Operand]
        shape: Ints
        dtype: DType
        value: complex
        str_value: str

    class fill_constant_batch_size_like:
        Input: Operand
        shape: Ints
        input_dim_idx: int
        output_dim_idx: int
        dtype: DType
        value: float
        str_value: str

    class flatten2:
        X: Operand
        axis: int

    class gather:
        X: Operand
        Index: Operand
        Axis: Operand | None
        axis: int

    class gather_nd:
        X: Operand
        Index: Operand

    class hard_shrink:
        X: Operand
        threshold: float

    class index_add:
        X: Operand
        Index: Operand
        AddValue: Operand
        axis: int

    class index_select:
        X: Operand
        Index: Operand
        dim: int

    class leaky_relu:
        X: Operand
        alpha: float

    class linspace:
        Start: Operand
        Stop: Operand
        Num: Operand
        dtype: DType

    class lookup_table:
        W: Operand
        Ids: Operand
        padding_idx: int

    class lookup_table_grad:
        W: Operand
        Ids: Operand
        Out_GRAD: Operand
        padding_idx: int

    class matmul:
        X: Operand
        Y: Operand
        transpose_X: bool
        transpose_Y: bool
        alpha: float

    class matmul_grad:
        X: Operand
        Y: Operand
        Out_GRAD: Operand
        transpose_X: bool
        transpose_Y: bool
        alpha: float

    class max_pool2d_with_index:
        X: Operand
        ksize: Ints
        strides: Ints
        paddings: Ints
        global_pooling: bool
        adaptive: bool
        ceil_mode: bool

    class meshgrid:
        X: list[Operand]

    class multiclass_nms:
        BBoxes: Operand
        Scores: Operand
        score_threshold: float
        nms_top_k: int
        keep_top_k: int
        nms_threshold: float
        normalized: bool
        nms_eta: float
        background_label: int

    class multiclass_nms2:
        BBoxes: Operand
        Scores: Operand
        score_threshold: float
        nms_top_k: int
        keep_top_k: int
        nms_threshold: float
        normalized: bool
        nms_eta: float
        background_label: int

    class nearest_interp:
        X: Operand
        OutSize: Operand | None
        SizeTensor: list[Operand]
        Scale: Operand | None
        data_layout: str
        out_h: int
        out_w: int
        scale: float
        interp_method: str
        align_corners: bool
        align_mode: int

    class nearest_interp_grad:
        X: Operand
        Out_GRAD: Operand
        data_layout: str
        interp_method: str
        align_corners: bool
        align_mode: int

    class pool2d:
        X: Operand
        ksize: IntsOrTensors
        strides: Ints
        paddings: Ints
        ceil_mode: bool
        exclusive: bool
        data_format: str
        pooling_type: str
        global_pooling: bool
        adaptive: bool
        padding_algorithm: str

    class pow:
        X: Operand
        FactorTensor: Operand | None
        factor: complex

    class pow_grad:
        X: Operand
        Out_GRAD: Operand
        FactorTensor: Operand | None
        factor: complex

    class quantize_linear:
        X: Operand
        Scale: Operand
        ZeroPoint: Operand
        InAccum: Operand | None
        InState: Operand | None
        quant_axis: int
        bit_length: int
        qmin: int
        qmax: int
        round_type: int
        is_test: bool
        only_observer: bool
        moving_rate: float

    class range:
        Start: Operand
        End: Operand
        Step: Operand

    class reduce_mean:
        X: Operand
        dim: IntsOrTensors
        keep_dim: bool
        reduce_all: bool

    class reduce_sum:
        X: Operand
        dim: IntsOrTensors
        keep_dim: bool
        reduce_all: bool
        in_dtype: DType | None
        out_dtype: DType | None

    class repeat_interleave:
        X: Operand
        RepeatsTensor: Operand | None
        Repeats: int
        dim: int

    class repeat_interleave_grad:
        X: Operand
        Out_GRAD: Operand
        RepeatsTensor: Operand | None
        Repeats: int
        dim: int

    class rnn:
        Input: Operand
        PreState: list[Operand]
        WeightList: list[Operand]
        SequenceLength: Operand | None
        dropout_prob: float
        is_bidirec: bool
        input_size: int
        hidden_size: int
        num_layers: int
        mode: str
        seed: int
        is_test: bool

    class round:
        X: Operand
        decimals: int

    class scale:
        X: Operand
        ScaleTensor: Operand | None
        scale: float
        bias: float
        bias_after_scale: bool

    class scatter:
        X: Operand
        Ids: Operand
        Updates: Operand
        overwrite: bool

    class scatter_nd_add:
        X: Operand
        Index: Operand
        Updates: Operand

    class select_input:
        X: list[Operand]
        Mask: Operand

    class sequence_mask:
        X: Operand
        MaxLenTensor: Operand | None
        maxlen: int
        out_dtype: DType

    class set_value:
        Input: Operand
        ValueTensor: Operand | None
        StartsTensorList: list[Operand]
        EndsTensorList: list[Operand]
        StepsTensorList: list[Operand]
        axes: Ints
        starts: Ints
        ends: Ints
        steps: Ints
        decrease_axes: Ints
        none_axes: Ints
        shape: Ints
        values: Numbers

    class set_value_grad:
        Out_GRAD: Operand
        ValueTensor: Operand | None
        StartsTensorList: list[Operand]
        EndsTensorList: list[Operand]
        StepsTensorList: list[Operand]
        axes: Ints
        starts: Ints
        ends: Ints
        steps: Ints
        decrease_axes: Ints
        none_axes: Ints

    class shuffle_channel:
        X: Operand
        group: int

    class slice:
        Input: Operand
        StartsTensor: Operand | None
        EndsTensor: Operand | None
        StartsTensorList: list[Operand]
        EndsTensorList: list[Operand]
        axes: Ints
        starts: Ints
        ends: Ints
        infer_flags: Ints
        decrease_axis: Ints

    class softplus:
        X: Operand
        beta: float
        threshold: float

    class split:
        X: Operand
        AxisTensor: Operand | None
        SectionsTensorList: list[Operand]
        sections: Ints
        num: int
        axis: int

    class strided_slice:
        Input: Operand
        StartsTensor: Operand | None
        StartsTensorList: list[Operand]
        EndsTensor: Operand | None
        EndsTensorList: list[Operand]
        StridesTensor: Operand | None
        StridesTensorList: list[Operand]
        axes: Ints
        starts: Ints
        ends: Ints
        strides: Ints
        infer_flags: Ints
        decrease_axis: Ints

    class strided_slice_grad:
        Input: Operand
        Out_GRAD: Operand
        StartsTensor: Operand | None
        StartsTensorList: list[Operand]
        EndsTensor: Operand | None
        EndsTensorList: list[Operand]
        StridesTensor: Operand | None
        StridesTensorList: list[Operand]
        axes: Ints
        starts: Ints
        ends: Ints
        strides: Ints
        decrease_axis: Ints

    class tensor_array_to_tensor:
        X: Operand
        axis: int
        use_stack: bool

    class thresholded_relu:
        X: Operand
        threshold: float
        value: float

    class top_k:
        X: Operand
        K: Operand | None
        k: int

    class top_k_grad:
        X: Operand
        Indices: Operand
        Out_GRAD: Operand

    class tril_triu:
        X: Operand
        diagonal: int
        lower: bool

    class unique:
        X: Operand
        return_index: bool
        return_inverse: bool
        return_counts: bool
        axis: Ints
        dtype: DType
        is_sorted: bool

    class unsqueeze2_grad:
        XShape: Operand | ShapeOf
        Out_GRAD: Operand

    class while_:
        Condition: Operand
        X: list[Operand]
        sub_block: Region
        rewinds: bool

    class write_to_array:
        X: Operand
        I: Operand
        Array: Operand

    class yolo_box:
        X: Operand
        ImgSize: Operand
        anchors: Ints
        class_num: int
        conf_thresh: float
        downsample_ratio: int
        clip_bbox: bool
        scale_x_y: float
        iou_aware: bool
        iou_aware_factor: float

class LegacyBackward:
    class assign:
        X: Operand
        Out_GRAD: Operand

    class cast:
        X: Operand
        in_dtype: DType
        out_dtype: DType
        Out_GRAD: Operand

    class conditional_block:
        Cond: Operand
        Input: list[Operand]
        sub_block: Region
        Out_GRAD: list[Operand]
        is_wanted: list[bool]

    class expand:
        X: Operand
        ExpandTimes: Operand | None
        expand_times_tensor: list[Operand]
        expand_times: Ints
        Out_GRAD: Operand

    class scale:
        X: Operand
        ScaleTensor: Operand | None
        scale: float
        bias: float
        bias_after_scale: bool
        Out_GRAD: Operand

    class select_input:
        X: list[Operand]
        Mask: Operand
        Out_GRAD: Operand

    class split:
        X: Operand
        AxisTensor: Operand | None
        SectionsTensorList: list[Operand]
        sections: Ints
        num: int
        axis: int
        Out_GRAD: list[Operand]

    class sum:
        X: list[Operand]
        Out_GRAD: Operand

    class transpose2:
        X: Operand
        axis: Ints
        Out_GRAD: Operand
        XShape_GRAD: Operand

    class tril_triu:
        X: Operand
        diagonal: int
        lower: bool
        Out_GRAD: Operand

    class while_:
        Condition: Operand
        X: list[Operand]
        sub_block: Region
        rewinds: bool
        Out_GRAD: list[Operand]
        is_wanted: list[bool]

class Pir:
    class add:
        x: Operand
        y: Operand

    class add_grad:
        x: Operand
        y: Operand
        out_grad: Operand

    class add_n:
        inputs: list[Operand]

    class addmm:
        input: Operand
        x: Operand
        y: Operand
        beta: float
        alpha: float

    class affine_channel:
        x: Operand
        scale: Operand
        bias: Operand
        data_layout: str

    class affine_grid:
        input: Operand
        output_shape: IntsOrTensors
        align_corners: bool

    class all:
        x: Operand
        axis: Ints
        keepdim: bool

    class arange:
        start: float | Operand
        end: float | Operand
        step: float | Operand
        dtype: DType

    class argmax:
        x: Operand
        axis: float | Operand
        keepdims: bool
        flatten: bool
        dtype: DType

    class argsort:
        x: Operand
        axis: int
        descending: bool
        stable: bool

    class array_pop:
        array: Operand
        index: int

    class array_to_tensor:
        x: Operand
        axis: int
        use_stack: bool

    class array_write_:
        array: Operand
        x: Operand
        i: Operand

    class assign:
        x: Operand

    class assign_array:
        x: Operand

    class assign_value:
        shape: Ints
        dtype: DType
        values: Numbers

    class assign_value_:
        output: Operand
        shape: Ints
        dtype: DType
        values: Numbers

    class atan2:
        x: Operand
        y: Operand

    class batch_norm_:
        x: Operand
        mean: Operand
        variance: Operand
        scale: Operand | None
        bias: Operand | None
        is_test: bool
        momentum: float
        epsilon: float
        data_format: str
        use_global_stats: bool
        trainable_statistics: bool

    class bilinear_interp:
        x: Operand
        out_size: Operand | None
        size_tensor: list[Operand]
        scale_tensor: Operand | None
        data_format: str
        out_d: int
        out_h: int
        out_w: int
        scale: Numbers
        interp_method: str
        align_corners: bool
        align_mode: int

    class box_coder:
        prior_box: Operand
        prior_box_var: Operand | None
        target_box: Operand
        code_type: str
        box_normalized: bool
        axis: int
        variance: Numbers

    class broadcast_tensors:
        input: list[Operand]

    class cast:
        x: Operand
        dtype: DType

    class ceil:
        x: Operand

    class celu:
        x: Operand
        alpha: float

    class channel_shuffle:
        x: Operand
        groups: int
        data_format: str

    class clip:
        x: Operand
        min: float | Operand
        max: float | Operand

    class concat:
        x: list[Operand]
        axis: float | Operand

    class conv2d:
        input: Operand
        filter: Operand
        strides: Ints
        paddings: Ints
        padding_algorithm: str
        dilations: Ints
        groups: int
        data_format: str

    class conv2d_transpose:
        x: Operand
        filter: Operand
        output_size: IntsOrTensors
        strides: Ints
        paddings: Ints
        output_padding: Ints
        padding_algorithm: str
        groups: int
        dilations: Ints
        data_format: str

    class cumsum:
        x: Operand
        axis: float | Operand
        flatten: bool
        exclusive: bool
        reverse: bool

    class deformable_conv:
        x: Operand
        offset: Operand
        filter: Operand
        mask: Operand | None
        strides: Ints
        paddings: Ints
        dilations: Ints
        deformable_groups: int
        groups: int

    class deformable_conv_grad:
        x: Operand
        offset: Operand
        filter: Operand
        mask: Operand | None
        out_grad: Operand
        strides: Ints
        paddings: Ints
        dilations: Ints
        deformable_groups: int
        groups: int

    class dequantize_linear:
        x: Operand
        scale: Operand | None
        zero_point: Operand
        in_accum: Operand | None
        in_state: Operand | None
        quant_axis: int
        bit_length: int
        qmin: int
        qmax: int
        round_type: int
        is_test: bool
        only_observer: bool

    class diag:
        x: Operand
        offset: int
        padding_value: float

    class diagonal:
        x: Operand
        offset: int
        axis1: int
        axis2: int

    class divide:
        x: Operand
        y: Operand

    class dot:
        x: Operand
        y: Operand

    class dropout:
        x: Operand
        seed_tensor: Operand | None
        p: float | Operand
        is_test: bool
        mode: str
        seed: int
        fix_seed: bool

    class einsum:
        x: list[Operand]
        equation: str

    class elu:
        x: Operand
        alpha: float

    class embedding:
        x: Operand
        weight: Operand
        padding_idx: int

    class empty:
        shape: IntsOrTensors
        dtype: DType

    class expand:
        x: Operand
        shape: IntsOrTensors

    class expand_as:
        x: Operand
        y: Operand | None
        target_shape: Ints

    class expm1:
        x: Operand

    class eye:
        num_rows: float | Operand
        num_columns: float | Operand
        dtype: DType

    class fake_channel_wise_dequantize_max_abs:
        x: Operand
        scales: list[Operand]
        quant_bits: Ints
        quant_axis: int
        x_num_col_dims: int

    class fake_dequantize_max_abs:
        x: Operand
        scale: Operand
        max_range: float

    class flatten:
        x: Operand
        start_axis: int
        stop_axis: int

    class flip:
        x: Operand
        axis: Ints

    class floor:
        x: Operand

    class floor_divide:
        x: Operand
        y: Operand

    class fmax:
        x: Operand
        y: Operand

    class frobenius_norm:
        x: Operand
        axis: IntsOrTensors
        keep_dim: bool
        reduce_all: bool

    class full:
        shape: Ints
        value: complex
        dtype: DType

    class full_batch_size_like:
        input: Operand
        shape: Ints
        dtype: DType
        value: float
        input_dim_idx: int
        output_dim_idx: int

    class full_int_array:
        value: Ints
        dtype: DType

    class full_like:
        x: Operand
        value: float | Operand
        dtype: DType | None

    class full_with_tensor:
        value: float | Operand
        shape: IntsOrTensors
        dtype: DType

    class fused_conv2d_add_act:
        input: Operand
        filter: Operand
        bias: Operand | None
        residual_data: Operand | None
        strides: Ints
        paddings: Ints
        padding_algorithm: str
        dilations: Ints
        groups: int
        data_format: str
        activation: str
        fuse_alpha: float

    class gather:
        x: Operand
        index: Operand
        axis: float | Operand

    class gather_nd:
        x: Operand
        index: Operand

    class gelu:
        x: Operand
        approximate: bool

    class grid_sample:
        x: Operand
        grid: Operand
        mode: str
        padding_mode: str
        align_corners: bool

    class group_norm:
        x: Operand
        scale: Operand | None
        bias: Operand | None
        epsilon: float
        groups: int
        data_format: str

    class hardshrink:
        x: Operand
        threshold: float

    class hardsigmoid:
        x: Operand
        slope: float
        offset: float

    class hardtanh:
        x: Operand
        t_min: float
        t_max: float

    class if_:
        cond: Operand
        true_block: Region
        false_block: Region

    class index_add:
        x: Operand
        index: Operand
        add_value: Operand
        axis: int

    class index_put:
        x: Operand
        indices: list[Operand]
        value: Operand
        accumulate: bool

    class index_sample:
        x: Operand
        index: Operand

    class index_select:
        x: Operand
        index: Operand
        axis: int

    class instance_norm:
        x: Operand
        scale: Operand | None
        bias: Operand | None
        epsilon: float

    class isfinite:
        x: Operand

    class isinf:
        x: Operand

    class label_smooth:
        label: Operand
        prior_dist: Operand | None
        epsilon: float

    class layer_norm:
        x: Operand
        scale: Operand | None
        bias: Operand | None
        epsilon: float
        begin_norm_axis: int

    class leaky_relu:
        x: Operand
        negative_slope: float

    class lerp:
        x: Operand
        y: Operand
        weight: Operand

    class linspace:
        start: Operand
        stop: Operand
        number: Operand
        dtype: DType

    class log10:
        x: Operand

    class log1p:
        x: Operand

    class log2:
        x: Operand

    class log_softmax:
        x: Operand
        axis: int

    class logit:
        x: Operand
        eps: float

    class logsigmoid:
        x: Operand

    class lrn:
        x: Operand
        n: int
        k: float
        alpha: float
        beta: float
        data_format: str

    class masked_fill:
        x: Operand
        mask: Operand
        value: Operand

    class masked_select:
        x: Operand
        mask: Operand

    class matmul:
        x: Operand
        y: Operand
        transpose_x: bool
        transpose_y: bool

    class matmul_with_flatten:
        x: Operand
        y: Operand
        x_num_col_dims: int
        y_num_col_dims: int

    class max_pool2d_with_index:
        x: Operand
        kernel_size: Ints
        strides: Ints
        paddings: Ints
        global_pooling: bool
        adaptive: bool
        ceil_mode: bool

    class maxout:
        x: Operand
        groups: int
        axis: int

    class mean:
        x: Operand
        axis: IntsOrTensors
        keepdim: bool

    class mean_all:
        x: Operand

    class meshgrid:
        inputs: list[Operand]

    class moving_average_abs_max_scale:
        x: Operand
        in_accum: Operand | None
        in_state: Operand | None
        moving_rate: float
        is_test: bool

    class multiclass_nms3:
        bboxes: Operand
        scores: Operand
        rois_num: Operand | None
        score_threshold: float
        nms_top_k: int
        keep_top_k: int
        nms_threshold: float
        normalized: bool
        nms_eta: float
        background_label: int

    class mv:
        x: Operand
        vec: Operand

    class nonzero:
        condition: Operand

    class norm:
        x: Operand
        axis: int
        epsilon: float
        is_test: bool

    class not_equal:
        x: Operand
        y: Operand

    class one_hot:
        x: Operand
        num_classes: float | Operand

    class p_norm:
        x: Operand
        porder: float
        axis: int
        epsilon: float
        keepdim: bool
        asvector: bool

    class pad:
        x: Operand
        pad_value: float | Operand
        paddings: Ints

    class pad3d:
        x: Operand
        paddings: IntsOrTensors
        mode: str
        pad_value: float
        data_format: str

    class pixel_shuffle:
        x: Operand
        upscale_factor: int
        data_format: str

    class pixel_unshuffle:
        x: Operand
        downscale_factor: int
        data_format: str

    class pool2d:
        x: Operand
        kernel_size: IntsOrTensors
        strides: Ints
        paddings: Ints
        ceil_mode: bool
        exclusive: bool
        data_format: str
        pooling_type: str
        global_pooling: bool
        adaptive: bool
        padding_algorithm: str

    class pow:
        x: Operand
        y: complex

    class pow_grad:
        x: Operand
        out_grad: Operand
        y: complex

    class prelu:
        x: Operand
        alpha: Operand
        data_format: str
        mode: str

    class put_along_axis:
        arr: Operand
        indices: Operand
        values: Operand
        axis: int
        reduce: str
        include_self: bool

    class quantize_linear:
        x: Operand
        scale: Operand | None
        zero_point: Operand
        in_accum: Operand | None
        in_state: Operand | None
        quant_axis: int
        bit_length: int
        qmin: int
        qmax: int
        round_type: int
        is_test: bool
        only_observer: bool

    class relu6:
        x: Operand

    class remainder:
        x: Operand
        y: Operand

    class repeat_interleave:
        x: Operand
        repeats: int
        axis: int
        output_size: int

    class repeat_interleave_grad:
        x: Operand
        out_grad: Operand
        repeats: int
        axis: int

    class repeat_interleave_with_tensor_index:
        x: Operand
        repeats: Operand
        axis: int
        output_size: int

    class repeat_interleave_with_tensor_index_grad:
        x: Operand
        repeats: Operand
        out_grad: Operand
        axis: int

    class reshape:
        x: Operand
        shape: IntsOrTensors

    class rnn:
        x: Operand
        pre_state: list[Operand]
        weight_list: list[Operand]
        sequence_length: Operand | None
        dropout_state_in: Operand
        dropout_prob: float
        is_bidirec: bool
        input_size: int
        hidden_size: int
        num_layers: int
        mode: str
        seed: int
        is_test: bool

    class roi_align:
        x: Operand
        boxes: Operand
        boxes_num: Operand | None
        pooled_height: int
        pooled_width: int
        spatial_scale: float
        sampling_ratio: int
        aligned: bool

    class roll:
        x: Operand
        shifts: IntsOrTensors
        axis: Ints

    class round:
        x: Operand
        decimals: int

    class rrelu:
        x: Operand
        lower: float
        upper: float
        is_test: bool

    class rsqrt:
        x: Operand

    class scale:
        x: Operand
        scale: float | Operand
        bias: float
        bias_after_scale: bool

    class scatter:
        x: Operand
        index: Operand
        updates: Operand
        overwrite: bool

    class scatter_nd_add:
        x: Operand
        index: Operand
        updates: Operand

    class segment_pool:
        x: Operand
        segment_ids: Operand
        pooltype: str

    class selu:
        x: Operand
        scale: float
        alpha: float

    class send_u_recv:
        x: Operand
        src_index: Operand
        dst_index: Operand
        out_size: IntsOrTensors
        reduce_op: str

    class sequence_mask:
        x: Operand
        max_len: float | Operand
        out_dtype: DType

    class set_value:
        x: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        steps: IntsOrTensors
        axes: Ints
        decrease_axes: Ints
        none_axes: Ints
        shape: Ints
        values: Numbers

    class set_value_with_tensor:
        x: Operand
        values: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        steps: IntsOrTensors
        axes: Ints
        decrease_axes: Ints
        none_axes: Ints

    class set_value_with_tensor_grad:
        out_grad: Operand
        values: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        steps: IntsOrTensors
        axes: Ints
        decrease_axes: Ints
        none_axes: Ints

    class shape:
        input: Operand

    class shape64:
        input: Operand

    class share_data_:
        x: Operand

    class shuffle_channel:
        x: Operand
        group: int

    class sigmoid:
        x: Operand

    class silu:
        x: Operand

    class slice:
        input: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        axes: Ints
        infer_flags: Ints
        decrease_axis: Ints

    class slice_array:
        input: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors

    class slice_array_dense:
        input: Operand
        starts: IntsOrTensors

    class softmax:
        x: Operand
        axis: int

    class softplus:
        x: Operand
        beta: float
        threshold: float

    class softshrink:
        x: Operand
        threshold: float

    class split:
        x: Operand
        sections: IntsOrTensors
        axis: float | Operand

    class split_with_num:
        x: Operand
        axis: float | Operand
        num: int

    class square:
        x: Operand

    class squeeze:
        x: Operand
        axis: IntsOrTensors

    class stack:
        x: list[Operand]
        axis: int

    class stanh:
        x: Operand
        scale_a: float
        scale_b: float

    class strided_slice:
        x: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        strides: IntsOrTensors
        axes: Ints

    class strided_slice_grad:
        x: Operand
        out_grad: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        strides: IntsOrTensors
        axes: Ints

    class sum:
        x: Operand
        axis: IntsOrTensors
        dtype: DType | None
        keepdim: bool

    class swiglu:
        x: Operand
        y: Operand | None

    class swish:
        x: Operand

    class take_along_axis:
        arr: Operand
        indices: Operand
        axis: int

    class tanh_shrink:
        x: Operand

    class temporal_shift:
        x: Operand
        seg_num: int
        shift_ratio: float
        data_format: str

    class thresholded_relu:
        x: Operand
        threshold: float
        value: float

    class tile:
        x: Operand
        repeat_times: IntsOrTensors

    class topk:
        x: Operand
        k: float | Operand
        axis: int
        largest: bool
        sorted: bool

    class transpose:
        x: Operand
        perm: Ints

    class tril:
        x: Operand
        diagonal: int

    class triu:
        x: Operand
        diagonal: int

    class trunc:
        input: Operand

    class unbind:
        input: Operand
        axis: int

    class unfold:
        x: Operand
        kernel_sizes: Ints
        strides: Ints
        paddings: Ints
        dilations: Ints

    class unique:
        x: Operand
        return_index: bool
        return_inverse: bool
        return_counts: bool
        axis: Ints
        dtype: DType
        is_sorted: bool

    class unpool:
        x: Operand
        indices: Operand
        output_size: IntsOrTensors
        ksize: Ints
        strides: Ints
        padding: Ints
        data_format: str

    class unsqueeze:
        x: Operand
        axis: IntsOrTensors

    class unsqueeze_grad:
        x: Operand
        out_grad: Operand

    class unstack:
        x: Operand
        axis: int
        num: int

    class while_:
        cond: Operand
        inputs: list[Operand]
        body: Region
        rewinds: bool

class PirBackward:
    class assign:
        x: Operand
        out_grad: Operand

    class assign_array:
        x: Operand
        out_grad: Operand

    class cast:
        x: Operand
        dtype: DType
        out_grad: Operand

    class if_:
        cond: Operand
        true_block: Region
        false_block: Region
        out_grad: list[Operand]
        is_wanted: list[bool]
        captured: list[Operand]

    class masked_fill:
        x: Operand
        mask: Operand
        value: Operand
        out_grad: Operand

    class scale:
        x: Operand
        scale: float | Operand
        bias: float
        bias_after_scale: bool
        out_grad: Operand

    class set_value:
        x: Operand
        starts: IntsOrTensors
        ends: IntsOrTensors
        steps: IntsOrTensors
        axes: Ints
        decrease_axes: Ints
        none_axes: Ints
        shape: Ints
        values: Numbers
        out_grad: Operand

    class split:
        x: Operand
        sections: IntsOrTensors
        axis: float | Operand
        out_grad: list[Operand]

    class split_with_num:
        x: Operand
        axis: float | Operand
        num: int
        out_grad: list[Operand]

    class swiglu:
        x: Operand
        y: Operand | None
        out_grad: Operand

    class transpose:
        x: Operand
        perm: Ints
        out_grad: Operand

    class tril:
        x: Operand
        diagonal: int
        out_grad: Operand

    class triu:
        x: Operand
        diagonal: int
        out_grad: Operand

    class while_:
        cond: Operand
        inputs: list[Operand]
        body: Region
        rewinds: bool
        out_grad: list[Operand]
        is_wanted: list[bool]
        captured: list[Operand]
