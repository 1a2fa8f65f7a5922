use std::f64::consts::{FRAC_PI_2, TAU};
use std::str::FromStr;

use crate::error::{Error, nearest_name};
use crate::math::{exp2, sin_cos};

#[derive(Clone, Copy)]
enum Curve {
    Sine,
    Power(u8),
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

#[derive(Clone, Copy)]
enum End {
    In,
    Out,
    InOut,
}

macro_rules! eases {
    ($($variant:ident $name:literal $end:ident $curve:expr;)*) => {
        /// How progress follows time: linear, or one of Penner's thirty easings.
        ///
        /// `Back` and `Elastic` overshoot, and carry a path or tween on past its ends.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum Ease {
            /// An even pace.
            #[default]
            Linear,
            $(#[doc = concat!("The easing `", $name, "`.")] $variant,)*
        }

        impl Ease {
            /// Every easing.
            pub const ALL: &'static [Self] = &[Self::Linear, $(Self::$variant,)*];

            /// The name in scene files, such as `inOutSine`.
            pub const fn name(self) -> &'static str {
                match self {
                    Self::Linear => "linear",
                    $(Self::$variant => $name,)*
                }
            }

            #[inline]
            const fn parts(self) -> (End, Curve) {
                use Curve::*;
                match self {
                    Self::Linear => (End::In, Power(1)),
                    $(Self::$variant => (End::$end, $curve),)*
                }
            }
        }
    };
}

eases! {
    InSine "inSine" In Sine; OutSine "outSine" Out Sine; InOutSine "inOutSine" InOut Sine;
    InQuad "inQuad" In Power(2); OutQuad "outQuad" Out Power(2); InOutQuad "inOutQuad" InOut Power(2);
    InCubic "inCubic" In Power(3); OutCubic "outCubic" Out Power(3); InOutCubic "inOutCubic" InOut Power(3);
    InQuart "inQuart" In Power(4); OutQuart "outQuart" Out Power(4); InOutQuart "inOutQuart" InOut Power(4);
    InQuint "inQuint" In Power(5); OutQuint "outQuint" Out Power(5); InOutQuint "inOutQuint" InOut Power(5);
    InExpo "inExpo" In Expo; OutExpo "outExpo" Out Expo; InOutExpo "inOutExpo" InOut Expo;
    InCirc "inCirc" In Circ; OutCirc "outCirc" Out Circ; InOutCirc "inOutCirc" InOut Circ;
    InBack "inBack" In Back; OutBack "outBack" Out Back; InOutBack "inOutBack" InOut Back;
    InElastic "inElastic" In Elastic; OutElastic "outElastic" Out Elastic; InOutElastic "inOutElastic" InOut Elastic;
    InBounce "inBounce" In Bounce; OutBounce "outBounce" Out Bounce; InOutBounce "inOutBounce" InOut Bounce;
}

impl Ease {
    /// The progress at a fraction `t` of the time: exactly 0 at or before 0, and 1 at or after 1.
    #[inline]
    pub fn apply(self, t: f64) -> f64 {
        if t <= 0.0 || t >= 1.0 {
            return t.clamp(0.0, 1.0);
        }
        match self.parts() {
            (End::In, curve) => curve.rise(t, false),
            (End::Out, curve) => 1.0 - curve.rise(1.0 - t, false),
            (End::InOut, curve) if t < 0.5 => curve.rise(2.0 * t, true) / 2.0,
            (End::InOut, curve) => 1.0 - curve.rise(2.0 - 2.0 * t, true) / 2.0,
        }
    }
}

impl Curve {
    /// The "in" form. Two curves have other constants when they are half of an "in-out".
    #[inline]
    fn rise(self, t: f64, halved: bool) -> f64 {
        match self {
            Self::Sine => 1.0 - sin_cos(t * FRAC_PI_2).1,
            Self::Power(power) => (1..power).fold(t, |product, _| product * t),
            Self::Expo => exp2(10.0 * t - 10.0),
            Self::Circ => 1.0 - (1.0 - t * t).sqrt(),
            Self::Back => {
                let pull = if halved { 1.70158 * 1.525 } else { 1.70158 };
                t * t * ((pull + 1.0) * t - pull)
            }
            Self::Elastic => {
                let period = if halved { 0.45 } else { 0.3 };
                exp2(10.0 * t - 10.0) * sin_cos((t - 1.0) * TAU / period).1
            }
            Self::Bounce => {
                let fall = (1.0 - t) * 2.75;
                let (centre, floor) = match fall {
                    ..1.0 => (0.0, 0.0),
                    ..2.0 => (1.5, 0.75),
                    ..2.5 => (2.25, 0.9375),
                    _ => (2.625, 0.984375),
                };
                1.0 - ((fall - centre) * (fall - centre) + floor)
            }
        }
    }
}

/// Reads a [`name`](Ease::name) in any letter case, with or without `_` or `-` between its words.
impl FromStr for Ease {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = name.replace(['_', '-', ' '], "");
        let mut all = Self::ALL.iter().copied();
        all.clone()
            .find(|ease| ease.name().eq_ignore_ascii_case(&plain))
            .ok_or_else(|| Error::UnknownEase {
                name: name.into(),
                nearest: nearest_name(&plain, all.by_ref().map(Self::name)),
            })
    }
}
