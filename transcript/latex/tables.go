package latex

import (
	"strings"
	"sync"
)

// symbols are pairs of a command's name and what it stands for.
const symbols = `
alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ mu μ nu ν xi ξ
pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
le ≤ leq ≤ ge ≥ geq ≥ lt < gt > ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ simeq ≃ cong ≅ propto ∝ ll ≪ gg ≫ coloneqq ≔
in ∈ notin ∉ ni ∋ subset ⊂ supset ⊃ subseteq ⊆ supseteq ⊇ mid ∣ perp ⊥ parallel ∥ mod mod bmod mod
to → rightarrow → leftarrow ← gets ← leftrightarrow ↔ Rightarrow ⇒ Leftarrow ⇐ Leftrightarrow ⇔ implies ⟹ iff ⟺
longrightarrow ⟶ Longrightarrow ⟹ mapsto ↦ uparrow ↑ downarrow ↓
pm ± mp ∓ times × div ÷ cdot · circ ∘ ast ∗ star ⋆ cup ∪ cap ∩ wedge ∧ land ∧ vee ∨ lor ∨ oplus ⊕ otimes ⊗ odot ⊙ setminus ∖
sum ∑ prod ∏ int ∫ iint ∬ iiint ∭ oint ∮ bigcup ⋃ bigcap ⋂
infty ∞ partial ∂ nabla ∇ forall ∀ exists ∃ neg ¬ lnot ¬ emptyset ∅ varnothing ∅ hbar ℏ ell ℓ aleph ℵ Re ℜ Im ℑ
leqslant ⩽ geqslant ⩾ prec ≺ succ ≻ preceq ⪯ succeq ⪰ triangleq ≜ doteq ≐ models ⊨ vdash ⊢ nmid ∤ subsetneq ⊊ leftrightarrows ⇆ rightleftharpoons ⇌
longleftarrow ⟵ Longleftarrow ⟸ longleftrightarrow ⟷ Longleftrightarrow ⟺ longmapsto ⟼ hookrightarrow ↪ nearrow ↗ searrow ↘
bullet ∙ diamond ⋄ ominus ⊖ bigoplus ⨁ bigotimes ⨂ coprod ∐ bot ⊥ nexists ∄ because ∵ square □ Box □ blacksquare ■ triangle △ intercal ⊺ imath ı
top ⊤ dagger † prime ′ angle ∠ degree ° therefore ∴ checkmark ✓ dots … ldots … cdots ⋯ vdots ⋮ ddots ⋱
langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ vert | lvert | rvert | Vert ‖ lVert ‖ rVert ‖ | ‖
{ { } } lbrace { rbrace } % % $ $ & & # # _ _ colon :`

const functions = `sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh exp log ln lg
lim limsup liminf max min sup inf arg det dim ker deg gcd Pr`

type knowledge struct {
	symbols, accents, tallBrackets map[string]string
	functions                      []string
	superscripts, subscripts       map[rune]rune
	alphabets                      map[string]map[rune]rune
	// environments have a left and a right bracket.
	environments map[string][2]string
}

var tables = sync.OnceValue(func() *knowledge {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	script := alphabet(capitals, "𝒜ℬ𝒞𝒟ℰℱ𝒢ℋℐ𝒥𝒦ℒℳ𝒩𝒪𝒫𝒬ℛ𝒮𝒯𝒰𝒱𝒲𝒳𝒴𝒵")
	return &knowledge{
		symbols:      pairs(symbols),
		functions:    strings.Fields(functions),
		accents:      pairs("hat \u0302 widehat \u0302 tilde \u0303 bar \u0304 overline \u0304 dot \u0307 ddot \u0308 vec \u20d7"),
		tallBrackets: pairs("( ⎛⎜⎝ ) ⎞⎟⎠ [ ⎡⎢⎣ ] ⎤⎥⎦ { ⎧⎨⎩ } ⎫⎬⎭ | │││"),
		superscripts: alphabet("0123456789+-=()abcdefghijklmnoprstuvwxyzHLMNT⊤∘′*∗†", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴴᴸᴹᴺᵀᵀ°′**†"),
		subscripts:   alphabet("0123456789+-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"),
		alphabets: map[string]map[rune]rune{
			"mathbb": alphabet(capitals+"1", "𝔸𝔹ℂ𝔻𝔼𝔽𝔾ℍ𝕀𝕁𝕂𝕃𝕄ℕ𝕆ℙℚℝ𝕊𝕋𝕌𝕍𝕎𝕏𝕐ℤ𝟙"), "mathcal": script, "mathscr": script,
		},
		environments: map[string][2]string{
			"pmatrix": {"(", ")"}, "bmatrix": {"[", "]"}, "Bmatrix": {"{", "}"}, "vmatrix": {"|", "|"}, "Vmatrix": {"‖", "‖"}, "cases": {"{", ""},
			"matrix": {}, "smallmatrix": {}, "array": {}, "aligned": {}, "align": {}, "split": {}, "gather": {}, "equation": {},
		},
	}
})

func pairs(text string) map[string]string {
	words, found := strings.Fields(text), map[string]string{}
	for i := 0; i < len(words); i += 2 {
		found[words[i]] = words[i+1]
	}
	return found
}

func alphabet(from, to string) map[rune]rune {
	letters, found := []rune(to), map[rune]rune{}
	for i, r := range []rune(from) {
		found[r] = letters[i]
	}
	return found
}
