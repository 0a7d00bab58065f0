"""The memory that an edit gives to the device, and that its guard and its call read on the host."""

from collections.abc import Iterator

from recognizer.analysis.accesses import loads
from recognizer.base.options import Chosen
from recognizer.ir.expressions import Element, Expr, Member, Named, Op, Variable, is_property
from recognizer.ir.nest import Place
from recognizer.ir.outline import ANY_KIND, FLOATING, INTEGER, POINTER, HostAccess, Kinds
from recognizer.ir.polynomial import Poly
from recognizer.ir.program import Program
from recognizer.ir.summary import Symbol, local_symbol, shared_symbol
from recognizer.ir.traversal import walk
from recognizer.transform.codegen.edit import Edit
from recognizer.transform.rewrite.editor import Editor
from recognizer.transform.rewrite.regions.plan import DeviceData, EditUse
from recognizer.transform.support.templates import Unit

_JOBS = Unit("device/job", "")
"""All that leaves data on a device goes through this."""


def chosen_as(edit: Edit) -> Chosen:
    return Chosen(edit.verdict.file, edit.start, edit.end, edit.verdict.concepts)


def use_of(edit: Edit, editor: Editor, is_alternative: bool = False) -> EditUse:
    analysis = editor.analysis
    if edit.resident is None:
        has_copies = edit.kernels or editor.templates.needs(edit.units, _JOBS)
        return EditUse(chosen_as(edit), is_host_code=not has_copies, is_call=edit.is_call)
    resident, program = edit.resident[1], analysis.program
    versions = [each.legal for each in edit.versions[0][1]]
    stored = {each.place for legal in versions for each in legal.memory.accesses if each.writes}
    arrays = {each.address.base for each in stored if isinstance(each, Element)}
    elements = [each for each in resident.elements if isinstance(each, Element)]

    def kinds(places: list[Element]) -> Kinds:
        found = frozenset[str]().union(*map(_kinds, places))
        return ANY_KIND if found and not analysis.strict_aliasing else found

    data = DeviceData(
        kinds(elements),
        kinds([each for each in elements if each.address.base in arrays]),
        frozenset(symbol for each in elements for symbol in _owners(each, program)),
    )
    set_last = [variable for legal in versions for variable, _ in legal.nest.exit_values]
    bases = filter(None, (each.address.base for each in elements))
    places = dict.fromkeys((*loads(*resident.read, *bases), *set_last))
    accesses = (host_access(each, each in stored or each in set_last, program) for each in places)
    on_host = tuple(filter(None, accesses))
    return EditUse(chosen_as(edit), data, on_host, is_alternative, is_call=edit.is_call)


def host_access(place: Place, writes: bool, program: Program) -> HostAccess | None:
    """As the outlines have it. None for a temporary, which is in no memory of the user's."""
    owners = list(_owners(place, program))
    if isinstance(place, Variable):
        return HostAccess(_kinds(place), writes, frozenset(owners)) if owners else None
    # A field of a struct that a global holds does not rest on that global's address.
    is_field = isinstance(place.address.atom, Op) and place.address.atom.op == "address"
    fields = [each for each in owners[:1] if is_field and each.name.startswith(".")]
    automatic = [each for each in owners if each.kind == "local"]
    return HostAccess(_kinds(place), writes, frozenset((*fields, *automatic)))


def _kinds(place: Place) -> Kinds:
    type = place.type
    is_punned = any(isinstance(each, Member) and each.in_union for each in walk(place))
    if is_punned or not type.is_scalar or (type.kind == "integer" and type.bits == 8):
        return ANY_KIND
    return FLOATING if type.is_floating else INTEGER if type.kind == "integer" else POINTER


def _owners(place: Expr | None, program: Program) -> Iterator[Symbol]:
    """The fields and the variable that hold a place, innermost first."""
    match place:
        case Element(Poly(base=Op("address" | "decay", (whole,)))) | Named(_, whole):
            yield from _owners(whole, program)
        case Element(Poly(base=Op(_, (matrix,)) as base)) if is_property(base):
            yield from _owners(matrix, program)
        case Member(whole, name, reference=False):
            yield shared_symbol(name, is_field=True)
            yield from _owners(whole, program)
        case Variable(name, storage="global"):
            yield shared_symbol(name.rpartition("::")[2], is_field=False)
        case Variable(name, key=key) if key > 0 and (declared := program.declared_at(key)):
            yield local_symbol(name, *declared)
