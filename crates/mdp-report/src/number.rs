//! Numbers for people to read.

/// `value` rounded to so many significant `digits`, without trailing zeros. Whole digits are kept,
/// and very large or small numbers get an exponent.
///
/// ```
/// use mdp_report::significant;
///
/// assert_eq!([0.98765, 1234.5, 2.0, 3.14e-9].map(|x| significant(x, 2)), ["0.99", "1234", "2", "3.1e-9"]);
/// ```
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let scientific = format!("{value:.*e}", digits.saturating_sub(1));
    let Some((mantissa, Ok(exponent))) =
        scientific.split_once('e').map(|(m, e)| (m, e.parse::<i64>()))
    else {
        return scientific;
    };
    if (-4..9).contains(&exponent) {
        let decimals = (digits as i64 - 1 - exponent).max(0) as usize;
        without_trailing_zeros(&format!("{value:.decimals$}")).to_owned()
    } else {
        format!("{}e{exponent}", without_trailing_zeros(mantissa))
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
