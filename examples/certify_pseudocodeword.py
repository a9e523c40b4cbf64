"""Decode a frame, certify the pseudocodeword that comes out, and save the certificate.

Afterwards: exactpoly check pseudocodeword.json --against hamming-7-4
"""

import exactpoly as ep

code = ep.load_code("hamming-7-4")  # or the path of an alist file
decoding = ep.decode(code, ["1", "1", "1.5", "-1.5", "2", "1", "0.5"])
print(decoding, end="\n\n")

certified = ep.certify(code, decoding.point)
print(certified)
certified.certificate().save("pseudocodeword.json")
