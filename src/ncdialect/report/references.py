"""The works that the methods paragraph may cite."""

_WORKS = {
    "Cilibrasi and Vitányi 2005": "Cilibrasi, R. and P. M. B. Vitányi. 2005. Clustering by "
    "compression. IEEE Transactions on Information Theory 51(4), 1523–1545.",
    "Felsenstein 1985": "Felsenstein, J. 1985. Confidence limits on phylogenies: An approach using "
    "the bootstrap. Evolution 39(4), 783–791.",
    "Goebl 1984": "Goebl, H. 1984. Dialektometrische Studien: Anhand italoromanischer, "
    "rätoromanischer und galloromanischer Sprachmaterialien aus AIS und ALF. Tübingen: Niemeyer.",
    "Hennig 2007": "Hennig, C. 2007. Cluster-wise assessment of cluster stability. Computational "
    "Statistics & Data Analysis 52(1), 258–271.",
    "Hubert and Arabie 1985": "Hubert, L. and P. Arabie. 1985. Comparing partitions. Journal of "
    "Classification 2, 193–218.",
    "Levenshtein 1966": "Levenshtein, V. I. 1966. Binary codes capable of correcting deletions, "
    "insertions, and reversals. Soviet Physics Doklady 10(8), 707–710.",
    "Nerbonne and Kleiweg 2007": "Nerbonne, J. and P. Kleiweg. 2007. Toward a dialectological "
    "yardstick. Journal of Quantitative Linguistics 14(2–3), 148–166.",
    "Nerbonne et al. 2008": "Nerbonne, J., P. Kleiweg, W. Heeringa and F. Manni. 2008. Projecting "
    "dialect distances to geography: Bootstrap clustering vs. noisy clustering. In C. Preisach, "
    "H. Burkhardt, L. Schmidt-Thieme and R. Decker (eds.), Data Analysis, Machine Learning and "
    "Applications, 647–654. Berlin: Springer.",
    "Prokić et al. 2012": "Prokić, J., Ç. Çöltekin and J. Nerbonne. 2012. Detecting shibboleths. "
    "In Proceedings of the EACL 2012 Joint Workshop of LINGVIS & UNCLH, 72–80.",
    "Rousseeuw 1987": "Rousseeuw, P. J. 1987. Silhouettes: A graphical aid to the interpretation "
    "and validation of cluster analysis. Journal of Computational and Applied Mathematics 20, "
    "53–65.",
    "Saitou and Nei 1987": "Saitou, N. and M. Nei. 1987. The neighbor-joining method: A new method "
    "for reconstructing phylogenetic trees. Molecular Biology and Evolution 4(4), 406–425.",
    "Simov and Osenova 2005": "Simov, K. and P. Osenova. 2005. Experiments with Normalized "
    "Compression Metric. Talk, BulDialects project, Tübingen, 5–6 December.",
    "Smith and Aldridge 2011": "Smith, P. W. H. and W. Aldridge. 2011. Improving authorship "
    "attribution: Optimizing Burrows' Delta method. Journal of Quantitative Linguistics 18(1), "
    "63–88.",
    "Sokal and Michener 1958": "Sokal, R. R. and C. D. Michener. 1958. A statistical method for "
    "evaluating systematic relationships. University of Kansas Science Bulletin 38, 1409–1438.",
    "Torgerson 1952": "Torgerson, W. S. 1952. Multidimensional scaling: I. Theory and method. "
    "Psychometrika 17(4), 401–419.",
    "Ward 1963": "Ward, J. H. 1963. Hierarchical grouping to optimize an objective function. "
    "Journal of the American Statistical Association 58(301), 236–244.",
    "Wieling et al. 2009": "Wieling, M., J. Prokić and J. Nerbonne. 2009. Evaluating the pairwise "
    "string alignment of pronunciations. In Proceedings of the EACL 2009 Workshop on Language "
    "Technology and Resources for Cultural Heritage, Social Sciences, Humanities, and Education, "
    "26–34.",
}


def references_in(text: str) -> list[str]:
    """Return the full reference of each work that a text cites, as Ward (1963) or Ward 1963."""
    plain = text.replace("(", "")
    return [reference for citation, reference in _WORKS.items() if citation in plain]
