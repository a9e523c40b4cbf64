from .analysis.covers import Cover as Cover
from .analysis.decoders import (
    CutDecoding as CutDecoding,
    MLDecoding as MLDecoding,
    decode_ml as decode_ml,
    decode_with_cuts as decode_with_cuts,
)
from .analysis.distance import distance as distance
from .analysis.explain import Explanation as Explanation, explain as explain
from .analysis.minima import Distances as Distances
from .bounds.bound import Bound as Bound
from .bounds.convexity import (
    Convexity as Convexity,
    bethe_convexity as bethe_convexity,
    convex_bethe as convex_bethe,
)
from .bounds.curvature import bethe_curvature as bethe_curvature
from .bounds.decomposition import (
    concave_relaxation as concave_relaxation,
    conditional_entropy as conditional_entropy,
    entropy_decomposition as entropy_decomposition,
    mixed_decomposition as mixed_decomposition,
)
from .bounds.engine import Relaxation as Relaxation
from .bounds.logdet import LogDet as LogDet, log_det as log_det
from .bounds.meanfield import (
    MeanField as MeanField,
    mean_field as mean_field,
    mean_field_at as mean_field_at,
)
from .bounds.moments import (
    Definiteness as Definiteness,
    moment_matrix as moment_matrix,
    semidefinite as semidefinite,
)
from .bounds.overview import LogZBounds as LogZBounds, log_z_bounds as log_z_bounds
from .bounds.reweighted import trw as trw
from .claims.evidence import expect as expect, refute as refute
from .claims.notes import Claim as Claim, Notes as Notes
from .claims.proving import ClaimReport as ClaimReport, prove as prove
from .decoding.certify import (
    CertifiedPoint as CertifiedPoint,
    PointVerdict as PointVerdict,
    certify as certify,
)
from .decoding.decoder import (
    decode as decode,
    decode_frames as decode_frames,
    decode_stream as decode_stream,
)
from .decoding.error_rates import Simulation as Simulation
from .decoding.outcomes import Decoding as Decoding, Decodings as Decodings
from .decoding.polytope import (
    fundamental_cone as fundamental_cone,
    fundamental_polytope as fundamental_polytope,
)
from .decoding.pseudoweights import Pseudoweights as Pseudoweights, pseudoweights as pseudoweights
from .decoding.simulation import simulate as simulate
from .decoding.spectrum import (
    Spectrum as Spectrum,
    minimal_pseudocodewords as minimal_pseudocodewords,
    spectrum as spectrum,
)
from .errors import (
    ExactpolyError as ExactpolyError,
    InputError as InputError,
    LimitError as LimitError,
    TimeLimitError as TimeLimitError,
)
from .exact.algebraic import Algebraic as Algebraic, sqrt as sqrt
from .exact.logsums import LogSum as LogSum, ln as ln
from .exact.rationals import rational as rational
from .exact.reals import Enclosure as Enclosure, Real as Real
from .exact.rounding import enclose as enclose
from .exact.vectors import Vector as Vector, from_floats as from_floats, vector as vector
from .figures.bethe import bethe_figure as bethe_figure
from .figures.charts import Series as Series, chart as chart
from .figures.error_rates import error_rate_chart as error_rate_chart
from .figures.figure import Figure as Figure, panels as panels
from .figures.graphs import graph_figure as graph_figure
from .figures.ladder import bounds_figure as bounds_figure
from .figures.polytopes import (
    check_polytopes_figure as check_polytopes_figure,
    polytope_figure as polytope_figure,
)
from .figures.spectrum import spectrum_chart as spectrum_chart
from .figures.sudoku import sudoku_figure as sudoku_figure
from .formats.inputs import (
    load as load,
    load_code as load_code,
    load_model as load_model,
    save as save,
)
from .formats.points import read_marginals as read_marginals
from .formats.states import (
    read_assignment as read_assignment,
    read_evidence as read_evidence,
    save_evidence as save_evidence,
)
from .formats.sudoku import load_sudokus as load_sudokus
from .formats.summary import info as info
from .formats.vectors import read_frames as read_frames, read_vector as read_vector
from .formats.vipr import save_vipr as save_vipr
from .inference.infer import Inference as Inference, infer as infer
from .lp.problem import LPProblem as LPProblem
from .lp.solve import LPSolution as LPSolution, solve_lp as solve_lp
from .marginals.comparison import (
    PolytopeComparison as PolytopeComparison,
    compare_polytopes as compare_polytopes,
)
from .marginals.joints import (
    glue as glue,
    joint_distribution as joint_distribution,
    lifted_lp as lifted_lp,
    marginalize as marginalize,
    valid_assignments as valid_assignments,
)
from .marginals.membership import Membership as Membership, membership as membership
from .marginals.polytopes import (
    local_polytope as local_polytope,
    marginal_polytope as marginal_polytope,
)
from .models.builders import (
    chain as chain,
    complete as complete,
    cycle as cycle,
    grid as grid,
    ising as ising,
    pairwise as pairwise,
    potts as potts,
    random_ising as random_ising,
    random_model as random_model,
    random_potts as random_potts,
)
from .models.codes import Code as Code, as_code as as_code
from .models.factors import (
    AllDifferent as AllDifferent,
    Clause as Clause,
    EnergyTable as EnergyTable,
    Factor as Factor,
    Parity as Parity,
    WeightTable as WeightTable,
)
from .models.graphs import FactorGraph as FactorGraph
from .models.marginals import Marginals as Marginals
from .models.named_codes import random_regular_code as random_regular_code
from .models.named_graphs import as_graph as as_graph
from .models.networks import from_networkx as from_networkx, to_networkx as to_networkx
from .models.sudoku import Sudoku as Sudoku
from .models.symmetries import tanner_automorphisms as tanner_automorphisms
from .polytopes.facets import FacetListing as FacetListing, facets as facets
from .polytopes.listings import Orbit as Orbit
from .polytopes.optimization import optimize as optimize
from .polytopes.polyhedron import Polyhedron as Polyhedron
from .polytopes.rows import Constraint as Constraint
from .polytopes.vertices import VertexListing as VertexListing, vertices as vertices
from .relaxations.gap import Gap as Gap, gap as gap
from .relaxations.local import LocalLP as LocalLP, local_lp as local_lp
from .relaxations.maxproduct import MaxProduct as MaxProduct, max_product as max_product
from .relaxations.sudoku import solve_sudoku as solve_sudoku, solve_sudokus as solve_sudokus
from .relaxations.tightening import Tightening as Tightening, tighten as tighten
from .report.table import Formula as Formula, Table as Table
from .results import Certificate as Certificate, Result as Result, Standing as Standing
from .variational.cooling import Cooling as Cooling, anneal as anneal
from .variational.derivation import Derivation as Derivation, derive as derive
from .variational.energies import (
    bethe_entropy as bethe_entropy,
    bethe_free_energy as bethe_free_energy,
    entropy as entropy,
    gibbs_free_energy as gibbs_free_energy,
    kl_divergence as kl_divergence,
)
from .variational.planting import plant as plant, random_beliefs as random_beliefs
from .variational.points import FixedPoint as FixedPoint
from .variational.propagation import (
    Propagation as Propagation,
    belief_propagation as belief_propagation,
)
from .variational.solution import BetheSolution as BetheSolution
from .variational.solve import bethe as bethe
from .variational.tangents import bethe_inertia as bethe_inertia, bethe_residuals as bethe_residuals
from .variational.verdicts import EquationCheck as EquationCheck, check_equation as check_equation
from .workers import Workers as Workers
