//! Decoding with a check.

/// Implements serde's `Deserialize` for a struct, and refuses a value unless its `is_sound` method
/// returns true. List the fields in the order of the struct, so that the form is the derived one.
///
/// ```
/// struct Interval {
///     low: f64,
///     high: f64,
/// }
///
/// impl Interval {
///     fn is_sound(&self) -> bool {
///         self.low <= self.high
///     }
/// }
///
/// mdp_model::deserialize_checked!(Interval { low: f64, high: f64 });
/// ```
#[macro_export]
macro_rules! deserialize_checked {
    ($name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        impl<'de> ::serde::Deserialize<'de> for $name {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // It has the outer name, since some formats store the names of structs.
                #[derive(::serde::Deserialize)]
                struct $name {
                    $($field: $type),*
                }
                let $name { $($field),* } = ::serde::Deserialize::deserialize(deserializer)?;
                let value = Self { $($field),* };
                if !value.is_sound() {
                    let message = concat!("the stored ", stringify!($name), " is damaged: its parts do not fit together");
                    return Err(::serde::de::Error::custom(message));
                }
                Ok(value)
            }
        }
    };
}
