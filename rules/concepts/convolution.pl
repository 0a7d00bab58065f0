:- module(convolution, [convolution/4]).

/** <module> Convolution, in any number of dimensions, with or without channels

    for (o = 0; o < filters; o++)
        for (x = 0; x < n; x++)
            for (c = 0; c < channels; c++)
                for (d = 0; d < width; d++)
                    out[o][x] += filter[o][c][d] * image[c][x + d];
*/

:- use_module('../vocabulary').
:- use_module(tensor_contraction).

vocabulary:concept(convolution, convolution_r, [statement, out, filter, image]).

%!  convolution(?Update, ?Out, ?Filter, ?Image) is nondet.
%
%   Update is a contraction whose window slides over Image: a loop over Out and a loop of the sum
%   step through the same dimension. The window may be flipped, strided or dilated.

convolution(Update, Out, Filter, Image) :-
    tensor_contraction(Update, Out, A, B),
    member(Filter-Image, [A-B, B-A]),
    findall(Step-Window, slides(Out, Filter, Image, Window, Step), Slides),
    once(overlaps(Image, Slides)).

%   From one output to the next, the window moves by Step taps; or a tap is Step outputs wide; or both.

slides(Out, Filter, Image, Window, Step) :-
    stride(Image, Place, Along),
    loop_kind(Out, Filter, Image, Place, column),
    stride(Image, Window, Tap),
    loop_kind(Out, Filter, Image, Window, sum),
    (   ratio(Along, Tap, Step)
    ;   ratio(Tap, Along, Dilation),
        for_r(Place, _, Outputs),
        \+ equal(Dilation, Outputs),
        Step = dilated(Dilation)
    ;   sub_term(Dilation, Tap),
        atom(Dilation),
        ratio(Along*Dilation, Tap, Stride),
        atom(Stride),
        \+ ( for_r(_, _, Trips), member(Part, [Stride, Dilation]), sub_term(Part, Trips) ),
        Step = Stride/Dilation
    ).

%   With a long step, or one not known, it could as well be a matrix and its leading dimension.

overlaps(_, Slides) :-
    member(Step-Window, Slides),
    for_r(Window, _, Taps),
    (   integer(Step)
    ->  ( integer(Taps) -> abs(Step) < Taps ; abs(Step) =< 4 )
    ;   Step = dilated(Dilation),
        integer(Dilation),
        abs(Dilation) =< 4
    ).
overlaps(Image, Slides) :-
    include(has_own_step(Image, Slides), Slides, Strided),
    select(Step-Window, Strided, Others),
    member(Second-Other, Others),
    Other \== Window,
    ( Second == Step ; \+ memberchk(dilated(_), [Step, Second]) ).

%   A leading dimension would be a factor of the strides outside it, or the size of a loop.

has_own_step(Image, Slides, Step-_) :-
    \+ integer(Step),
    \+ ( for_r(_, _, Trips), sub_term(Step, Trips) ),
    \+ ( member(_-Window, Slides), stride(Image, Window, Tap), sub_term(Step, Tap) ).
