//! Answers MCP requests from the catalog.

use std::convert::Infallible;
use std::future;

use axum::http::request::Parts;
use girder_tools::{Control, ErrorCode, Host, INSTRUCTIONS, Request, ToolError, ToolSet, find_tool, tools_with};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::time::sleep;

use super::root::Root;
use crate::job;
use crate::output::error_text;
use crate::runner::Runner;
use crate::service::{Remote, default_workspace};

const CORE: &str = "girder://core";

pub(crate) struct Server {
    runner: &'static Runner,
    /// None in the service, where a request names a workspace.
    root: Option<Root>,
    remote: Option<Remote>,
    sets: Vec<ToolSet>,
}

impl Server {
    pub(super) fn on_stdio(runner: &'static Runner, root: Root, remote: Option<Remote>, sets: &[ToolSet]) -> Self {
        Self { runner, root: Some(root), remote, sets: sets.to_vec() }
    }

    pub(crate) fn on_http(runner: &'static Runner, sets: &[ToolSet]) -> Self {
        Self { runner, root: None, remote: None, sets: sets.to_vec() }
    }

    fn request(&self, tool: &str, params: Value, context: &RequestContext<RoleServer>) -> Request {
        let root = match &self.root {
            Some(root) => root.path(),
            None => default_workspace(self.runner, context.extensions.get::<Parts>().and_then(|it| it.uri.query())),
        };
        Request { root, sets: self.sets.clone(), tool: tool.to_owned(), params, json: false }
    }

    async fn answer(&self, request: Request, context: &RequestContext<RoleServer>) -> Result<String, ToolError> {
        let (control, project) = (Control::default(), self.runner.project_of(&request));
        let answering = async {
            if let Some(remote) = &self.remote
                && let Some(outcome) = remote.forward(&request).await
            {
                return outcome;
            }
            self.runner.answer(request, &control).await
        };
        tokio::select! {
            outcome = answering => outcome,
            never = report_progress(|| self.runner.indexing(project.as_deref(), &control), context) => match never {},
            () = context.ct.cancelled() => Err(ToolError::new(ErrorCode::Cancelled, "the call was cancelled")),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = self.sets.contains(&ToolSet::Memory).then(Default::default);
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if let Some(root) = &self.root {
            root.ask(&context.peer).await;
        }
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools_with(&self.sets).map(|tool| {
            let annotations = ToolAnnotations::new().read_only(tool.read_only).open_world(false);
            let annotations = if tool.read_only {
                annotations
            } else {
                annotations.destructive(tool.is_destructive()).idempotent(false)
            };
            Tool::new(tool.name, tool.description, tool.input_schema(&self.sets)).with_annotations(annotations)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn list_resources(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let core = Resource::new(CORE, "core")
            .with_description("The persona and the user's corrections")
            .with_mime_type("text/markdown");
        Ok(ListResourcesResult::with_all_items(
            self.sets.contains(&ToolSet::Memory).then_some(core).into_iter().collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != CORE || !self.sets.contains(&ToolSet::Memory) {
            return Err(ErrorData::resource_not_found(format!("there is only {CORE}, with `--tools memory`"), None));
        }
        let core =
            self.runner.host().and_then(Host::core).map_err(|error| ErrorData::internal_error(error.message, None))?;
        Ok(ReadResourceResult::new(vec![ResourceContents::text(core, CORE).with_mime_type("text/markdown")]).into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = find_tool(&request.name, Some(&self.sets))
            .map_err(|error| ErrorData::invalid_params(error.message, None))?;
        if let Some(root) = &self.root
            && let Some(question) = root.settle(&request, &context).await
        {
            return Ok(question.into());
        }
        let request = self.request(tool.name, request.arguments.unwrap_or_default().into(), &context);
        // Text only: clients show `structuredContent` in its place, at several times the tokens.
        let result = match self.answer(request, &context).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error_text(&error))]),
        };
        Ok(result.into())
    }
}

/// Tells a client that asked for it what its call is waiting for.
async fn report_progress(indexing: impl Fn() -> Option<String>, context: &RequestContext<RoleServer>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return future::pending().await };
    // The number has to rise, while the count of files starts again in each phase.
    let mut reports = 0.0;
    loop {
        sleep(job::TICK).await;
        reports += 1.0;
        let message = match indexing() {
            Some(progress) => format!("indexing: {progress}"),
            None => "answering".to_owned(),
        };
        let report = ProgressNotificationParam::new(token.clone(), reports).with_message(message);
        // A report that cannot be sent is no reason to fail the call.
        let _ = context.peer.notify_progress(report).await;
    }
}
