from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Account(_message.Message):
    __slots__ = ["cash", "equity", "symbols", "weights"]
    CASH_FIELD_NUMBER: _ClassVar[int]
    EQUITY_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    cash: float
    equity: float
    symbols: Array
    weights: Array
    def __init__(self, equity: _Optional[float] = ..., cash: _Optional[float] = ..., symbols: _Optional[_Union[Array, _Mapping]] = ..., weights: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Array(_message.Message):
    __slots__ = ["count", "offset"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    count: int
    offset: int
    def __init__(self, offset: _Optional[int] = ..., count: _Optional[int] = ...) -> None: ...

class Bars(_message.Message):
    __slots__ = ["flags", "steps", "symbols", "times", "values"]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    flags: Array
    steps: Array
    symbols: Array
    times: Array
    values: Array
    def __init__(self, symbols: _Optional[_Union[Array, _Mapping]] = ..., times: _Optional[_Union[Array, _Mapping]] = ..., values: _Optional[_Union[Array, _Mapping]] = ..., steps: _Optional[_Union[Array, _Mapping]] = ..., flags: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class CheckReply(_message.Message):
    __slots__ = ["failure", "gpu"]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    GPU_FIELD_NUMBER: _ClassVar[int]
    failure: Failure
    gpu: str
    def __init__(self, failure: _Optional[_Union[Failure, _Mapping]] = ..., gpu: _Optional[str] = ...) -> None: ...

class CheckRequest(_message.Message):
    __slots__ = ["layout", "model"]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    layout: Layout
    model: Model
    def __init__(self, model: _Optional[_Union[Model, _Mapping]] = ..., layout: _Optional[_Union[Layout, _Mapping]] = ...) -> None: ...

class Day(_message.Message):
    __slots__ = ["account", "bars", "bars_per_year", "calls", "details", "neutral", "scores", "symbols", "time"]
    ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    BARS_PER_YEAR_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    NEUTRAL_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    account: Account
    bars: Bars
    bars_per_year: float
    calls: Array
    details: Array
    neutral: float
    scores: Array
    symbols: Array
    time: int
    def __init__(self, time: _Optional[int] = ..., neutral: _Optional[float] = ..., bars_per_year: _Optional[float] = ..., symbols: _Optional[_Union[Array, _Mapping]] = ..., scores: _Optional[_Union[Array, _Mapping]] = ..., calls: _Optional[_Union[Array, _Mapping]] = ..., details: _Optional[_Union[Array, _Mapping]] = ..., account: _Optional[_Union[Account, _Mapping]] = ..., bars: _Optional[_Union[Bars, _Mapping]] = ...) -> None: ...

class DescribeReply(_message.Message):
    __slots__ = ["maps_files", "models", "strategies"]
    MAPS_FILES_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    STRATEGIES_FIELD_NUMBER: _ClassVar[int]
    maps_files: bool
    models: _containers.RepeatedCompositeFieldContainer[ModelInfo]
    strategies: _containers.RepeatedCompositeFieldContainer[StrategyInfo]
    def __init__(self, models: _Optional[_Iterable[_Union[ModelInfo, _Mapping]]] = ..., strategies: _Optional[_Iterable[_Union[StrategyInfo, _Mapping]]] = ..., maps_files: bool = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Details(_message.Message):
    __slots__ = ["extras", "names"]
    class NamesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    EXTRAS_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    extras: _containers.RepeatedCompositeFieldContainer[Extra]
    names: _containers.ScalarMap[int, str]
    def __init__(self, names: _Optional[_Mapping[int, str]] = ..., extras: _Optional[_Iterable[_Union[Extra, _Mapping]]] = ...) -> None: ...

class Epoch(_message.Message):
    __slots__ = ["train_loss", "validation_loss"]
    TRAIN_LOSS_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_LOSS_FIELD_NUMBER: _ClassVar[int]
    train_loss: float
    validation_loss: float
    def __init__(self, train_loss: _Optional[float] = ..., validation_loss: _Optional[float] = ...) -> None: ...

class Exhibit(_message.Message):
    __slots__ = ["channels", "kind", "name", "values"]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    channels: _containers.RepeatedScalarFieldContainer[str]
    kind: str
    name: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., channels: _Optional[_Iterable[str]] = ..., values: _Optional[_Iterable[float]] = ...) -> None: ...

class Exhibits(_message.Message):
    __slots__ = ["exhibits"]
    EXHIBITS_FIELD_NUMBER: _ClassVar[int]
    exhibits: _containers.RepeatedCompositeFieldContainer[Exhibit]
    def __init__(self, exhibits: _Optional[_Iterable[_Union[Exhibit, _Mapping]]] = ...) -> None: ...

class Extra(_message.Message):
    __slots__ = ["categories", "is_text", "name", "values"]
    class CategoriesEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    IS_TEXT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    categories: _containers.ScalarMap[int, str]
    is_text: bool
    name: str
    values: Array
    def __init__(self, name: _Optional[str] = ..., values: _Optional[_Union[Array, _Mapping]] = ..., is_text: bool = ..., categories: _Optional[_Mapping[int, str]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ["crowded", "input", "message"]
    CROWDED_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    crowded: bool
    input: bool
    message: str
    def __init__(self, message: _Optional[str] = ..., input: bool = ..., crowded: bool = ...) -> None: ...

class FitJob(_message.Message):
    __slots__ = ["boundary", "model", "seed", "train", "validation"]
    BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TRAIN_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_FIELD_NUMBER: _ClassVar[int]
    boundary: float
    model: Model
    seed: int
    train: Samples
    validation: Samples
    def __init__(self, model: _Optional[_Union[Model, _Mapping]] = ..., train: _Optional[_Union[Samples, _Mapping]] = ..., validation: _Optional[_Union[Samples, _Mapping]] = ..., boundary: _Optional[float] = ..., seed: _Optional[int] = ...) -> None: ...

class FitRequest(_message.Message):
    __slots__ = ["jobs", "tables", "threads"]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[FitJob]
    tables: _containers.RepeatedCompositeFieldContainer[Table]
    threads: int
    def __init__(self, threads: _Optional[int] = ..., tables: _Optional[_Iterable[_Union[Table, _Mapping]]] = ..., jobs: _Optional[_Iterable[_Union[FitJob, _Mapping]]] = ...) -> None: ...

class Formula(_message.Message):
    __slots__ = ["name", "text"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    name: str
    text: str
    def __init__(self, name: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Frame(_message.Message):
    __slots__ = ["advance", "data", "day", "failure", "file", "fit", "load", "progress", "result", "score", "size", "start", "traits", "want", "weights"]
    ADVANCE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    DAY_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    FIT_FIELD_NUMBER: _ClassVar[int]
    LOAD_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    WANT_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    advance: ScoreRequest
    data: bytes
    day: Day
    failure: Failure
    file: str
    fit: FitRequest
    load: LoadRequest
    progress: Progress
    result: Result
    score: ScoreRequest
    size: int
    start: StartRequest
    traits: Traits
    want: Want
    weights: Weights
    def __init__(self, fit: _Optional[_Union[FitRequest, _Mapping]] = ..., load: _Optional[_Union[LoadRequest, _Mapping]] = ..., score: _Optional[_Union[ScoreRequest, _Mapping]] = ..., advance: _Optional[_Union[ScoreRequest, _Mapping]] = ..., start: _Optional[_Union[StartRequest, _Mapping]] = ..., day: _Optional[_Union[Day, _Mapping]] = ..., progress: _Optional[_Union[Progress, _Mapping]] = ..., result: _Optional[_Union[Result, _Mapping]] = ..., traits: _Optional[_Union[Traits, _Mapping]] = ..., want: _Optional[_Union[Want, _Mapping]] = ..., weights: _Optional[_Union[Weights, _Mapping]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., file: _Optional[str] = ..., size: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class GPU(_message.Message):
    __slots__ = ["cache_dir"]
    CACHE_DIR_FIELD_NUMBER: _ClassVar[int]
    cache_dir: str
    def __init__(self, cache_dir: _Optional[str] = ...) -> None: ...

class Layout(_message.Message):
    __slots__ = ["channels", "encoding", "unscaled", "window"]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    UNSCALED_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    channels: _containers.RepeatedScalarFieldContainer[str]
    encoding: str
    unscaled: int
    window: int
    def __init__(self, encoding: _Optional[str] = ..., channels: _Optional[_Iterable[str]] = ..., window: _Optional[int] = ..., unscaled: _Optional[int] = ...) -> None: ...

class LoadJob(_message.Message):
    __slots__ = ["model", "state"]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    model: Model
    state: Array
    def __init__(self, model: _Optional[_Union[Model, _Mapping]] = ..., state: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class LoadRequest(_message.Message):
    __slots__ = ["jobs", "threads"]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[LoadJob]
    threads: int
    def __init__(self, threads: _Optional[int] = ..., jobs: _Optional[_Iterable[_Union[LoadJob, _Mapping]]] = ...) -> None: ...

class Model(_message.Message):
    __slots__ = ["gpu", "name", "params"]
    GPU_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    gpu: GPU
    name: str
    params: bytes
    def __init__(self, name: _Optional[str] = ..., params: _Optional[bytes] = ..., gpu: _Optional[_Union[GPU, _Mapping]] = ...) -> None: ...

class ModelInfo(_message.Message):
    __slots__ = ["caveat", "gpu", "help", "independent", "missing", "name", "output", "params", "train_samples", "unthresholded", "weighted", "whole_dates"]
    CAVEAT_FIELD_NUMBER: _ClassVar[int]
    GPU_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    INDEPENDENT_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    TRAIN_SAMPLES_FIELD_NUMBER: _ClassVar[int]
    UNTHRESHOLDED_FIELD_NUMBER: _ClassVar[int]
    WEIGHTED_FIELD_NUMBER: _ClassVar[int]
    WHOLE_DATES_FIELD_NUMBER: _ClassVar[int]
    caveat: str
    gpu: bool
    help: str
    independent: bool
    missing: bool
    name: str
    output: str
    params: _containers.RepeatedCompositeFieldContainer[Param]
    train_samples: int
    unthresholded: bool
    weighted: bool
    whole_dates: bool
    def __init__(self, name: _Optional[str] = ..., help: _Optional[str] = ..., params: _Optional[_Iterable[_Union[Param, _Mapping]]] = ..., output: _Optional[str] = ..., independent: bool = ..., train_samples: _Optional[int] = ..., unthresholded: bool = ..., caveat: _Optional[str] = ..., gpu: bool = ..., missing: bool = ..., weighted: bool = ..., whole_dates: bool = ...) -> None: ...

class Param(_message.Message):
    __slots__ = ["above", "below", "choices", "default", "elem", "fields", "help", "kind", "max", "min", "name", "required"]
    ABOVE_FIELD_NUMBER: _ClassVar[int]
    BELOW_FIELD_NUMBER: _ClassVar[int]
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_FIELD_NUMBER: _ClassVar[int]
    ELEM_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    HELP_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    above: float
    below: float
    choices: _containers.RepeatedScalarFieldContainer[str]
    default: _struct_pb2.Value
    elem: Param
    fields: _containers.RepeatedCompositeFieldContainer[Param]
    help: str
    kind: str
    max: float
    min: float
    name: str
    required: bool
    def __init__(self, name: _Optional[str] = ..., help: _Optional[str] = ..., kind: _Optional[str] = ..., default: _Optional[_Union[_struct_pb2.Value, _Mapping]] = ..., required: bool = ..., min: _Optional[float] = ..., max: _Optional[float] = ..., above: _Optional[float] = ..., below: _Optional[float] = ..., choices: _Optional[_Iterable[str]] = ..., elem: _Optional[_Union[Param, _Mapping]] = ..., fields: _Optional[_Iterable[_Union[Param, _Mapping]]] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ["done", "job"]
    DONE_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    done: float
    job: int
    def __init__(self, job: _Optional[int] = ..., done: _Optional[float] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ["epochs", "exhibits", "failure", "job", "notes", "parameters", "scores", "seconds", "state"]
    EPOCHS_FIELD_NUMBER: _ClassVar[int]
    EXHIBITS_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    epochs: _containers.RepeatedCompositeFieldContainer[Epoch]
    exhibits: Array
    failure: Failure
    job: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    parameters: int
    scores: Array
    seconds: float
    state: Array
    def __init__(self, job: _Optional[int] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., seconds: _Optional[float] = ..., scores: _Optional[_Union[Array, _Mapping]] = ..., state: _Optional[_Union[Array, _Mapping]] = ..., parameters: _Optional[int] = ..., epochs: _Optional[_Iterable[_Union[Epoch, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., exhibits: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class Samples(_message.Message):
    __slots__ = ["classes", "details", "fresh", "returns", "rows", "scale", "shift", "symbols", "table", "times", "weights"]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    FRESH_FIELD_NUMBER: _ClassVar[int]
    RETURNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    SHIFT_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    classes: Array
    details: Array
    fresh: Array
    returns: Array
    rows: Array
    scale: Array
    shift: Array
    symbols: Array
    table: int
    times: Array
    weights: Array
    def __init__(self, table: _Optional[int] = ..., rows: _Optional[_Union[Array, _Mapping]] = ..., shift: _Optional[_Union[Array, _Mapping]] = ..., scale: _Optional[_Union[Array, _Mapping]] = ..., times: _Optional[_Union[Array, _Mapping]] = ..., symbols: _Optional[_Union[Array, _Mapping]] = ..., classes: _Optional[_Union[Array, _Mapping]] = ..., returns: _Optional[_Union[Array, _Mapping]] = ..., fresh: _Optional[_Union[Array, _Mapping]] = ..., weights: _Optional[_Union[Array, _Mapping]] = ..., details: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...

class ScoreRequest(_message.Message):
    __slots__ = ["jobs", "tables"]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[Samples]
    tables: _containers.RepeatedCompositeFieldContainer[Table]
    def __init__(self, tables: _Optional[_Iterable[_Union[Table, _Mapping]]] = ..., jobs: _Optional[_Iterable[_Union[Samples, _Mapping]]] = ...) -> None: ...

class StartRequest(_message.Message):
    __slots__ = ["name", "params"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    name: str
    params: bytes
    def __init__(self, name: _Optional[str] = ..., params: _Optional[bytes] = ...) -> None: ...

class StrategyInfo(_message.Message):
    __slots__ = ["help", "name", "params"]
    HELP_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    help: str
    name: str
    params: _containers.RepeatedCompositeFieldContainer[Param]
    def __init__(self, name: _Optional[str] = ..., help: _Optional[str] = ..., params: _Optional[_Iterable[_Union[Param, _Mapping]]] = ...) -> None: ...

class Table(_message.Message):
    __slots__ = ["id", "layout", "values"]
    ID_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    id: int
    layout: Layout
    values: Array
    def __init__(self, layout: _Optional[_Union[Layout, _Mapping]] = ..., values: _Optional[_Union[Array, _Mapping]] = ..., id: _Optional[int] = ...) -> None: ...

class Traits(_message.Message):
    __slots__ = ["additive", "formulas", "groups", "literal", "long_only", "max_weight", "ranking", "whole"]
    ADDITIVE_FIELD_NUMBER: _ClassVar[int]
    FORMULAS_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    LITERAL_FIELD_NUMBER: _ClassVar[int]
    LONG_ONLY_FIELD_NUMBER: _ClassVar[int]
    MAX_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    RANKING_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    additive: bool
    formulas: _containers.RepeatedCompositeFieldContainer[Formula]
    groups: bool
    literal: bool
    long_only: bool
    max_weight: float
    ranking: bool
    whole: bool
    def __init__(self, additive: bool = ..., ranking: bool = ..., whole: bool = ..., long_only: bool = ..., literal: bool = ..., max_weight: _Optional[float] = ..., groups: bool = ..., formulas: _Optional[_Iterable[_Union[Formula, _Mapping]]] = ...) -> None: ...

class Want(_message.Message):
    __slots__ = ["account", "bars"]
    ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    account: bool
    bars: bool
    def __init__(self, account: bool = ..., bars: bool = ...) -> None: ...

class Weights(_message.Message):
    __slots__ = ["symbols", "weights"]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    symbols: Array
    weights: Array
    def __init__(self, symbols: _Optional[_Union[Array, _Mapping]] = ..., weights: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...
