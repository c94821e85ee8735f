//! Finding a model's states or actions by the names that another file gives them.

use hashbrown::HashMap;

use crate::spelling::is_float_id;
use crate::{Names, numeric_id};

pub(crate) struct Lookup<'a> {
    by_name: HashMap<&'a str, usize>,
    /// The names that are whole numbers written as floats.
    by_number: HashMap<i64, usize>,
}

impl<'a> Lookup<'a> {
    pub(crate) fn of(names: &'a Names) -> Self {
        let floats = names.iter().zip(0..).filter(|(name, _)| is_float_id(name));
        let by_number = floats.filter_map(|(name, at)| Some((numeric_id(name)?, at))).collect();
        Self { by_name: names.iter().zip(0..).collect(), by_number }
    }

    pub(crate) fn find_as_written(&self, name: &str) -> Option<usize> {
        // A spreadsheet shows `'=a` as the text `=a`.
        self.by_name.get(name).or_else(|| self.by_name.get(name.strip_prefix('\'')?)).copied()
    }

    /// Whole numbers may be spelled in any way, and a cell `3,4` also as `(3, 4)`.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.find_as_written(name).or_else(|| {
            let cell = name.strip_prefix(['(', '[']).and_then(|it| it.strip_suffix([')', ']']));
            let parts = cell.filter(|it| it.contains(',')).unwrap_or(name).split(',');
            let ids: Vec<i64> = parts.map(|part| numeric_id(part.trim())).collect::<Option<_>>()?;
            let name = Vec::from_iter(ids.iter().map(i64::to_string)).join(",");
            let as_float = self.by_number.get(&ids[0]).filter(|_| ids.len() == 1);
            self.by_name.get(&*name).or(as_float).copied()
        })
    }
}
