"""How good are the local LP and belief propagation on a frustrated triangle?"""

import exactpoly as ep

model = ep.pairwise(ep.cycle(3), [1, 4, 4, 1])  # or ep.load_model("model.uai")

print(ep.gap(model), end="\n\n")

(fixed_point,) = ep.bethe(model, all=True).fixed_points
print(f"Z = {ep.infer(model).z}, and the only BP fixed point estimates it as {fixed_point.z}.\n")

print(ep.log_z_bounds(model, ["mean-field", "trw", "exact"]))
